"""Works out which language to write to each customer in."""
