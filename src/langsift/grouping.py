"""Numbers the distinct values among a batch's integers, in order of first appearance."""

from collections.abc import Sequence

import numpy as np

from langsift.arrays import Ints
from langsift.compiled import loop, wide

_SCATTER = np.uint64(0x9E3779B97F4A7C15)


def distinct_keys(keys: Ints) -> tuple[Ints, Ints]:
    """Each key's position among the distinct ones, and where each of those first occurs."""
    bits = len(keys).bit_length() + 1
    codes, firsts = np.empty(len(keys), np.intp), np.empty(len(keys), np.intp)
    count = _number(keys.astype(np.uint64), np.zeros(2**bits, np.int32), np.uint64(64 - bits), codes, firsts)
    return codes, firsts[:count]


def distinct_rows(columns: Sequence[Ints]) -> tuple[Ints, Ints]:
    """The same for rows of non-negative ids."""
    packed, size = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        if (width := int(column.max(initial=0)) + 1) > 1:
            if size * width >= 2**62:
                packed, size = distinct_keys(packed)[0].astype(np.int64), len(packed)
            packed *= width
            packed += column
            size *= width
    return distinct_keys(packed)


@loop
def _number(keys: Ints, slots: Ints, shift: np.uint64, codes: Ints, firsts: Ints) -> int:
    """A hash table with linear probing. A slot holds a code plus one. Arrow's takes several times as long."""
    count = 0
    for row in range(len(keys)):
        slot = wide(keys[row] * _SCATTER >> shift)
        while slots[slot] and keys[firsts[slots[slot] - 1]] != keys[row]:
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            firsts[count] = row
            count += 1
            slots[slot] = count
        codes[row] = slots[slot] - 1
    return count
