"""Reads a PostgreSQL table a run of pages at a time, with each column of a run joined into one value.

Sending and parsing values one by one costs the server and ADBC more than labelling them does. It is still one
statement, so it sees one snapshot, and the rows come in the order of a plain scan.
"""

import secrets
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from langsift.arrays import Flags, Ints, buffers, column_of, numbers
from langsift.compiled import loop, step, unsigned, wide
from langsift.databases.base import literal
from langsift.databases.columns import TEXT
from langsift.errors import PassingError

PAGES = 64  # of a run
_UNPRINTABLE = [chr(point) for point in (*range(1, 9), *range(14, 32))]
# Numbers travel as eight bytes each: by Arrow's type, the server's and numpy's name for those.
_NUMBERS = dict.fromkeys((pa.int16(), pa.int32(), pa.int64()), ("int8", "i8")) | {
    pa.float64(): ("float8", "f8")
}


def can_join(type: pa.DataType) -> bool:
    return bool(type == TEXT or type in _NUMBERS or pa.types.is_decimal(type))


class PageRuns:
    """The marks are drawn afresh for each reading, so no stored value can be made to look like one."""

    def __init__(self, types: Sequence[pa.DataType]) -> None:
        self._types = types
        self.separator = "".join(secrets.SystemRandom().sample(_UNPRINTABLE, 5))
        self._null_text, self._null_number = secrets.token_urlsafe(9), secrets.token_bytes(8)

    def query(self, table: str, values: Sequence[str]) -> str:
        pages = f"pg_relation_size({literal(table)}) / current_setting('block_size')::int"
        return f"""select run.* from generate_series(0, {pages}, {PAGES}) as page_, lateral (
            select count(*), {", ".join(map(self._joined, values, self._types))} from {table} as paged_
            where ctid >= format('(%s,0)', page_.page_)::tid
                and ctid < format('(%s,0)', page_.page_ + {PAGES})::tid
        ) as run"""

    def _joined(self, value: str, type: pa.DataType) -> str:
        if type in _NUMBERS:
            null = f"decode('{self._null_number.hex()}', 'hex')"
            return f"string_agg(coalesce({_NUMBERS[type][0]}send({value}), {null}), null)"
        return f"string_agg(coalesce({value}, {literal(self._null_text)}), {literal(self.separator)})"

    def rows(self, runs: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in runs:
            counts, *joined = batch.columns
            columns = [
                self._numbers(values, _NUMBERS[type][1]) if type in _NUMBERS else self._texts(values, counts)
                for values, type in zip(joined, self._types, strict=True)
            ]
            yield pa.record_batch(columns, batch.schema.names[1:])

    def _numbers(self, runs: pa.BinaryArray, kind: str) -> pa.Array:
        data = buffers(runs)[0]
        present = data.view(np.uint64) != np.frombuffer(self._null_number, np.uint64)
        return column_of(data.view(f">{kind}").astype(kind), present)

    def _texts(self, runs: pa.StringArray, counts: pa.Array) -> pa.StringArray:
        (data, bounds), rows = buffers(runs), int(numbers(counts).sum())
        text, offsets, present = (
            np.empty(len(data), np.uint8),
            np.zeros(rows + 1, np.int32),
            np.empty(rows, bool),
        )
        separator, null = (
            np.frombuffer(mark.encode(), np.uint8) for mark in (self.separator, self._null_text)
        )
        if not _split(data, bounds, numbers(counts), separator, null, text, offsets, present):
            raise PassingError("A value held the control characters that separated values. Try again.")
        parts = offsets, text, np.packbits(present, bitorder="little")
        return pa.StringArray.from_buffers(rows, *map(pa.py_buffer, parts))


@loop
def _split(
    data: Ints,
    bounds: Ints,
    counts: Ints,
    separator: Ints,
    null: Ints,
    text: Ints,
    offsets: Ints,
    present: Flags,
) -> bool:
    """Whether each run had as many values as its count. Arrow's own split takes twice as long."""
    row, out, opening = 0, 0, separator[0]
    for run in range(len(counts)):
        at, end = wide(bounds[run]), wide(bounds[run + 1])
        for _ in range(counts[run]):
            start = at
            while at < end and not (data[unsigned(at)] == opening and _starts_with(data, at, end, separator)):
                text[unsigned(out + at - start)] = data[unsigned(at)]
                at += 1
            is_null = at - start == len(null) and _starts_with(data, start, at, null)
            out += 0 if is_null else at - start
            offsets[unsigned(row + 1)], present[unsigned(row)] = out, not is_null
            row, at = row + 1, at + len(separator)
        if counts[run] and at != end + len(separator):
            return False
    return True


@step
def _starts_with(data: Ints, start: int, end: int, mark: Ints) -> bool:
    same = 0
    while same < min(len(mark), end - start) and data[unsigned(start + same)] == mark[unsigned(same)]:
        same += 1
    return same == len(mark)
