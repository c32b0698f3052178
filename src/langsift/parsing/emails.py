"""Finds the distinct hosts of e-mail addresses. `sql/hosts.sql` cleans and matches them."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from langsift.arrays import Flags, Ints, buffers, distinct_keys, offsets_of, spans
from langsift.compiled import loop, wide
from langsift.parsing.keys import KeyIndex, Keys, key_index, key_of, keys_of, position, prefixed

_LONGEST_HOST = 300  # bytes that are read
_PLAIN = np.zeros(256, bool)
_PLAIN[np.frombuffer(b"abcdefghijklmnopqrstuvwxyz0123456789-", np.uint8)] = True


def first_labels(domains: Iterable[str]) -> KeyIndex:
    return key_index(np.unique(keys_of([domain.partition(".")[0] for domain in domains])))


def distinct_hosts(cells: pa.StringArray, telling: KeyIndex | None) -> tuple[Ints, pa.StringArray]:
    """Each row's position among the distinct hosts, and those. A host is what follows the first `@`.

    With `telling`, hosts that differ only in a first label that is not among those count as one: most
    company domains are then just `.com` or `.de`, and the join has hundreds of rows to match, not 40,000.
    """
    data, offsets = buffers(cells)
    starts, ends, keys = (
        np.empty(len(cells), np.intp),
        np.empty(len(cells), np.intp),
        np.empty(len(cells), np.uint64),
    )
    _find_hosts(data, offsets, telling or first_labels([]), telling is not None, _PLAIN, starts, ends, keys)
    codes, examples = distinct_keys(keys)
    lengths = ends[examples] - starts[examples]
    text = data.take(spans(starts[examples], lengths))
    bounds = offsets_of(lengths).astype(np.int32)
    return codes, pa.StringArray.from_buffers(len(examples), pa.py_buffer(bounds), pa.py_buffer(text))


@loop
def _find_hosts(
    data: Ints,
    offsets: Ints,
    telling: KeyIndex,
    merge: bool,
    plain: Flags,
    starts: Ints,
    ends: Ints,
    keys: Keys,
) -> None:
    for row in range(len(keys)):
        start, end = wide(offsets[row]), wide(offsets[row + 1])
        while start < end and data[start] != 64:  # @
            start += 1
        start = min(start + 1, end)
        if end - start > _LONGEST_HOST:
            end = start + _LONGEST_HOST
            while end > start and data[end] & 0xC0 == 0x80:  # not inside a character
                end -= 1
        dot = start
        while dot < end and plain[data[dot]]:
            dot += 1
        starts[row], ends[row] = start, end
        key = key_of(data, dot, end) + np.uint64(end - dot)
        label = key_of(data, start, dot)
        unlisted = merge and start < dot < end and data[dot] == 46 and position(telling, label) < 0  # .
        keys[row] = prefixed(key, 1) if unlisted else prefixed(prefixed(key, 2), 3) ^ label
