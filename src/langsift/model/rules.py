"""Runs the steps in `sql/` on DuckDB, beside the lookups they join."""

import threading
from collections.abc import Callable, Mapping

import duckdb
import pyarrow as pa

from langsift.resources import sql

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "threads": 1,  # each of the job's threads runs its own query
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_access": False,
    "temp_directory": "",
}


class Rules:
    def __init__(self) -> None:
        self._database = duckdb.connect(config=_SETTINGS)
        self._lookups: dict[str, Callable[[], pa.Table]] = {}
        self._loaded: set[str] = set()
        self._lock = threading.Lock()

    def define(self, name: str, make: Callable[[], pa.Table]) -> None:
        """Adds a lookup, which is loaded when a step first names it."""
        self._lookups.setdefault(name, make)

    def run(self, step: str, **inputs: Mapping[str, object] | pa.Table) -> pa.Table:
        query = sql(step)
        with self._lock:
            for name in self._lookups.keys() - self._loaded:
                if f" {name}" in query:
                    self._database.from_arrow(self._lookups[name]()).create(name)
                    self._loaded.add(name)
            cursor = self._database.cursor()
        with cursor:
            for name, columns in inputs.items():
                cursor.register(name, pa.table(columns))
            return cursor.sql(query).to_arrow_table().combine_chunks()
