"""Turns columns of text, as real systems store them, into numbers. It knows no lookup."""
