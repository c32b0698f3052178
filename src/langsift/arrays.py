"""Small bridges between Arrow and numpy, shared by parsing and scoring."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from langsift.errors import InputError

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


def numbers(column: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    values: NDArray[Any] = column.to_numpy(zero_copy_only=False)
    return values


def as_text(column: pa.Array, role: str) -> pa.StringArray:
    """Any column as text, with "" for NULL."""
    try:
        text = pc.fill_null(column.cast(pa.string()), "")
    except pa.ArrowException:
        raise InputError(
            f"The {role.replace('_', ' ')} column holds {column.type} values, not text."
        ) from None
    try:
        text.validate(full=True)
    except pa.ArrowInvalid:
        raise InputError(f"The {role.replace('_', ' ')} column holds text that is not UTF-8.") from None
    return text


def buffers(text: pa.StringArray) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """The bytes of all values end to end, and the offsets between them, without a copy."""
    _, offsets, data = text.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(text) + 1, text.offset * 4)
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]


def distinct(column: pa.Array) -> tuple[Ints, pa.Array]:
    """Each row's position among the distinct values, and those values."""
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    return numbers(encoded.indices).astype(np.intp), encoded.dictionary


def distinct_rows(columns: Sequence[Ints]) -> tuple[Ints, Ints]:
    """Each row's position among the distinct rows of non-negative ids, and one row for each of those."""
    packed = np.zeros(len(columns[0]), np.int64)
    size = 1
    for column in columns:
        if (width := int(column.max(initial=0)) + 1) > 1:
            if size * width >= 2**62:
                packed, size = distinct(pa.array(packed))[0].astype(np.int64), len(packed)
            packed, size = packed * width + column, size * width
    codes, values = distinct(pa.array(packed))
    examples = np.empty(len(values), np.intp)
    examples[codes] = np.arange(len(codes))
    return codes, examples


def offsets_of(lengths: Ints) -> Ints:
    """Where each run starts when runs of these lengths stand end to end, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.intp)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def spans(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def coded(codes: Ints, words: Sequence[str] | pa.Array, present: Flags | None = None) -> pa.DictionaryArray:
    """A text column that holds `words[code]`, and NULL where not `present`."""
    indices = pa.array(codes.astype(np.int32, copy=False), mask=None if present is None else ~present)
    return pa.DictionaryArray.from_arrays(indices, pa.array(words, pa.string()), safe=False)
