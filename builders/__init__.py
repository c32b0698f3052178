"""Code that rebuilds the generated lookups. It is not part of the wheel."""
