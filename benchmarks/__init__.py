"""Measures langsift. Nothing here ships in the wheel."""
