"""From a batch of customers to their labels. It knows no file or database."""
