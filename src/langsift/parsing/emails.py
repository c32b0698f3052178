"""Finds the distinct hosts of e-mail addresses. `sql/hosts.sql` cleans and matches them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from langsift.arrays import Flags, Ints, buffers, stretches
from langsift.compiled import loop, wide
from langsift.grouping import distinct_keys
from langsift.parsing.keys import KeyIndex, Keys, key_index, key_of, keys_of, position, prefixed

_LONGEST_HOST = 300  # bytes that are read
_PLAIN = np.zeros(256, bool)
_PLAIN[np.frombuffer(b"abcdefghijklmnopqrstuvwxyz0123456789-", np.uint8)] = True


def first_labels(domains: Iterable[str]) -> KeyIndex:
    return key_index(np.unique(keys_of([domain.partition(".")[0] for domain in domains])))


@dataclass(frozen=True)
class Hosts:
    """A host is what follows the first `@`. Hosts that differ only in an unlisted first label count as one:
    most company domains are then just `.com` or `.de`, and the join has a few thousand rows to match.
    """

    distinct: pa.StringArray
    of_row: Ints
    # For each row, the stretch of `data` that holds such a first label, and its key. Others are empty.
    data: Ints
    label_start: Ints
    label_end: Ints
    label_key: Keys


def distinct_hosts(cells: pa.StringArray, listed: KeyIndex) -> Hosts:
    data, offsets = buffers(cells)
    (starts, dots, ends), (keys, labels) = (
        np.empty((3, len(cells)), np.intp),
        np.empty((2, len(cells)), np.uint64),
    )
    _find_hosts(data, offsets, listed, _PLAIN, starts, dots, ends, keys, labels)
    codes, examples = distinct_keys(keys)
    return Hosts(stretches(data, starts[examples], ends[examples]), codes, data, starts, dots, labels)


@loop
def _find_hosts(
    data: Ints,
    offsets: Ints,
    listed: KeyIndex,
    plain: Flags,
    starts: Ints,
    dots: Ints,
    ends: Ints,
    keys: Keys,
    labels: Keys,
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
        unlisted = start < dot < end and data[dot] == 46 and position(listed, label) < 0  # .
        dots[row], labels[row] = (dot, label) if unlisted else (start, np.uint64(0))
        keys[row] = prefixed(key, 1) if unlisted else prefixed(prefixed(key, 2), 3) ^ label
