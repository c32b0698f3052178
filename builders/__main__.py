"""Rebuilds every generated lookup from pinned packages: `make lookups`."""

from builders import geography, ip_table, language_tables, letters, names

for builder in (geography, language_tables, ip_table, letters, names):
    print(f"Building {builder.__name__}")
    builder.build()
