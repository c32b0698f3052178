"""Words as stretches of one array of letters, so that no string is ever made of them.

Any stretch has a 64-bit key that takes constant time. Whole words, the parts of `johnsmith` and
character n-grams are all looked up by such keys.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from langsift.arrays import Ints, buffers, numbers, offsets_of, spans

Keys = NDArray[np.uint64]
Letters = NDArray[np.uint16]

GAP = 1  # stands for every character that is not a letter
_BASE = 0x9E3779B97F4A7C15  # odd, so its powers can be undone modulo 2**64
_COMPOSABLE = r"[\pM\x{1100}-\x{11ff}\x{ff61}-\x{ff9f}]"  # marks, Hangul jamo, half-width kana


def composed(cells: pa.StringArray) -> pa.StringArray:
    """One Unicode form for all. Few cells need the work, and finding those is much quicker than doing it."""
    rows = np.flatnonzero(~numbers(pc.string_is_ascii(cells)))
    rows = rows[numbers(pc.match_substring_regex(cells.take(rows), _COMPOSABLE))]
    if not len(rows):
        return cells
    picks = np.arange(len(cells))
    picks[rows] = len(cells) + np.arange(len(rows))
    return pa.concat_arrays([cells, pc.utf8_normalize(cells.take(rows), "NFKC")]).take(picks)


def code_points(*columns: pa.StringArray) -> tuple[NDArray[np.uint32], Ints]:
    """All rows end to end with a space after each cell, and the offsets between rows."""
    rows = pc.binary_join_element_wise(*columns, "", " ")
    text = str(buffers(rows)[0].data, "utf-8")
    return np.frombuffer(text.encode("utf-32-le"), np.uint32), offsets_of(numbers(pc.utf8_length(rows)))


def word_bounds(letters: Letters) -> tuple[Ints, Ints]:
    """Where each run of letters starts and ends. The text must end in a gap."""
    edges = np.flatnonzero(np.diff(letters > GAP, prepend=False))
    return edges[0::2].copy(), edges[1::2].copy()


def fenced(letters: Letters, starts: Ints, ends: Ints) -> tuple[Letters, Ints]:
    """The stretches as a text of their own, with a gap around each, and the offsets of those gaps."""
    lengths = ends - starts + 1
    gaps = offsets_of(lengths)
    text = np.empty(gaps[-1] + 1, np.uint16)
    text[1:] = letters.take(spans(starts, lengths))
    text[gaps] = GAP
    return text, gaps


def keys_of(words: Sequence[str]) -> Keys:
    """The keys of words that are already in lower case."""
    letters, gaps = joined(words)
    return Hashes(letters).keys(gaps[:-1] + 1, gaps[1:])


def joined(words: Sequence[str]) -> tuple[Letters, Ints]:
    """What `fenced` gives, from strings."""
    text = chr(GAP).join(["", *words, ""])
    return np.frombuffer(text.encode("utf-16-le"), np.uint16), offsets_of(
        np.array([len(word) + 1 for word in words], int)
    )


class Hashes:
    """Polynomial hashes of a text's prefixes. Keys are stored in the lookups, so this must never change."""

    def __init__(self, letters: Letters) -> None:
        powers, self._inverses = _powers(max(len(letters).bit_length(), 12))
        self._sums = np.zeros(len(letters) + 1, np.uint64)
        np.cumsum(powers[1 : len(letters) + 1] * letters, out=self._sums[1:])

    def keys(self, starts: Ints, ends: Ints) -> Keys:
        keys: Keys = (self._sums.take(ends) - self._sums.take(starts)) * self._inverses.take(starts)
        return keys


@cache
def _powers(bits: int) -> tuple[Keys, Keys]:
    factors = np.ones((2, 2**bits), np.uint64)
    factors[0, 1:], factors[1, 1:] = _BASE, pow(_BASE, -1, 2**64)
    powers, inverses = np.cumprod(factors, axis=1)
    return powers, inverses


class KeyIndex:
    """Finds keys in a sorted array. Their top bits say where to start looking, so most take one probe."""

    def __init__(self, keys: Keys) -> None:
        bits = len(keys).bit_length() + 1
        self._shift = np.uint64(64 - bits)
        self._keys = np.append(keys, np.uint64(2**64 - 1))
        buckets = np.diff(np.concatenate([[-1], (keys >> self._shift).view(np.int64), [2**bits - 1]]))
        self._firsts = np.repeat(np.arange(len(keys) + 1, dtype=np.int32), buckets)

    def find(self, keys: Keys) -> Ints:
        """The position of each key, or -1."""
        positions = self._firsts.take((keys >> self._shift).view(np.int64)).astype(np.intp)
        found = self._keys.take(positions)
        early = np.flatnonzero(found < keys)
        while len(early):
            positions[early] = following = positions.take(early) + 1
            found[early] = there = self._keys.take(following)
            early = early[there < keys.take(early)]
        hits: Ints = (positions + 1) * (found == keys) - 1
        return hits
