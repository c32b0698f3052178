"""Reads a PostgreSQL table a run of pages at a time, with each column of a run joined into one text.

Sending and parsing values one by one costs the server and ADBC more than labelling them does. It is still one
statement, so it sees one snapshot, and the rows come in the order of a plain scan.
"""

import secrets
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from langsift.arrays import numbers, texts
from langsift.databases.base import literal
from langsift.databases.columns import TEXT
from langsift.errors import PassingError

PAGES = 128  # of a run: a megabyte
_UNPRINTABLE = [chr(point) for point in (*range(1, 9), *range(14, 32))]


def travels_as_text(type: pa.DataType) -> bool:
    return bool(type in (TEXT, pa.float64()) or pa.types.is_integer(type) or pa.types.is_decimal(type))


class PageRuns:
    """The marks are drawn afresh for each reading, so no stored value can be made to look like one."""

    def __init__(self) -> None:
        self.separator = "".join(secrets.SystemRandom().sample(_UNPRINTABLE, 5))
        self._null = secrets.token_urlsafe(9)

    def query(self, table: str, oid: int, values: Sequence[str]) -> str:
        joined = ", ".join(
            f"string_agg(coalesce({value}::text, {literal(self._null)}), {literal(self.separator)})"
            for value in values
        )
        pages = f"pg_relation_size({oid}) / current_setting('block_size')::int"
        return f"""select run.* from generate_series(0, {pages}, {PAGES}) as langsift_pages_ (first), lateral (
            select count(*), {joined} from {table}
            where ctid >= format('(%s,0)', langsift_pages_.first)::tid
                and ctid < format('(%s,0)', langsift_pages_.first + {PAGES})::tid
        ) as run"""

    def rows(self, runs: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Every column as text."""
        for batch in runs:
            counts, *joined = batch.columns
            columns = [self._split(column) for column in joined]
            if {len(column) for column in columns} != {numbers(counts).sum()}:
                raise PassingError("A value held the control characters that separated values. Try again.")
            yield pa.record_batch(columns, batch.schema.names[1:])

    def _split(self, joined: pa.StringArray) -> pa.StringArray:
        values = pc.split_pattern(joined, self.separator).flatten()
        is_null = pc.equal(values, texts([self._null])[0])
        return pc.if_else(is_null, texts([None])[0], values) if is_null.true_count else values
