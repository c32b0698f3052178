"""64-bit keys for stretches of text, so that words, parts of words and n-grams need never become strings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from langsift.arrays import Ints, offsets_of
from langsift.compiled import loop, step, wide

Keys = NDArray[np.uint64]
Letters = NDArray[np.uint16]

GAP = 1  # stands for every character that is not a letter
_BASE = np.uint64(0x9E3779B97F4A7C15)  # keys are stored in the lookups, so this must never change


class KeyIndex(NamedTuple):
    """Sorted keys. Their top bits say where to start looking, so most searches take one probe."""

    keys: Keys
    firsts: NDArray[np.int32]
    shift: np.uint64


def key_index(keys: Keys) -> KeyIndex:
    bits = len(keys).bit_length() + 1
    buckets = np.diff(np.concatenate([[-1], (keys >> np.uint64(64 - bits)).view(np.int64), [2**bits - 1]]))
    firsts = np.repeat(np.arange(len(keys) + 1, dtype=np.int32), buckets)
    return KeyIndex(np.append(keys, np.uint64(2**64 - 1)), firsts, np.uint64(64 - bits))


@step
def position(index: KeyIndex, key: np.uint64) -> int:
    """That of the first equal key, or -1."""
    at = index.firsts[key >> index.shift]
    while index.keys[at] < key:
        at += 1
    return wide(at) if index.keys[at] == key else -1


@step
def prefixed(key: np.uint64, letter: int) -> np.uint64:
    """The key of a stretch with one more letter before it."""
    return (key + np.uint64(letter)) * _BASE


@step
def key_of(text: Ints, start: int, end: int) -> np.uint64:
    key = np.uint64(0)
    for at in range(end - 1, start - 1, -1):
        key = prefixed(key, text[at])
    return key


def keys_at(letters: Letters, starts: Ints, ends: Ints) -> Keys:
    keys = np.empty(len(starts), np.uint64)
    _keys_at(letters, starts.astype(np.intp), ends.astype(np.intp), keys)
    return keys


@loop
def _keys_at(letters: Letters, starts: Ints, ends: Ints, keys: Keys) -> None:
    for number in range(len(keys)):
        keys[number] = key_of(letters, starts[number], ends[number])


def keys_of(words: Sequence[str]) -> Keys:
    """The keys of words that are already in lower case."""
    letters, gaps = joined(words)
    return keys_at(letters, gaps[:-1] + 1, gaps[1:])


def joined(words: Sequence[str]) -> tuple[Letters, Ints]:
    """The words with a gap around each, and the offsets of those gaps."""
    text = chr(GAP).join(["", *words, ""]).encode("utf-16-le")
    return np.frombuffer(text, np.uint16).copy(), offsets_of(np.array([len(word) + 1 for word in words], int))
