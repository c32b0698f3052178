"""Counts of (text, cell) pairs over any number of batches, in bounded memory."""

import threading
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from langsift.arrays import Flags, Ints, distinct, numbers, offsets_of
from langsift.tallies import codes_of

_CELL_BITS = 36


@dataclass(frozen=True)
class Counts:
    """Entry i says that `rows[i]` customers have `texts[text[i]]` and `cell[i]`."""

    texts: pa.StringArray
    text: Ints
    cell: Ints
    rows: Ints

    @classmethod
    def of(cls, column: pa.DictionaryArray, cell: Ints) -> "Counts":
        """Counts a batch's rows, NULL apart."""
        present = numbers(column.is_valid())
        text = numbers(column.indices.drop_null())
        return cls(column.dictionary, text, cell[present], np.ones(len(text), np.int64)).summed()

    def __len__(self) -> int:
        return len(self.rows)

    def by(self, cell: Ints) -> "Counts":
        """The same customers in coarser cells."""
        return Counts(self.texts, self.text, cell, self.rows).summed()

    def summed(self) -> "Counts":
        codes, pairs = distinct(pa.array(self.text.astype(np.int64) << _CELL_BITS | self.cell))
        text, cell = np.divmod(numbers(pairs), 1 << _CELL_BITS)
        return Counts(self.texts, text, cell, sums(codes, self.rows))

    def where(self, kept: Flags) -> "Counts":
        return Counts(self.texts, self.text[kept], self.cell[kept], self.rows[kept])

    def text_totals(self) -> Ints:
        return sums(self.text, self.rows, len(self.texts))

    def without_unused_texts(self) -> "Counts":
        used = self.text_totals() > 0
        return Counts(self.texts.filter(used), (np.cumsum(used) - 1)[self.text], self.cell, self.rows)


def sums(groups: Ints, rows: Ints, size: int = 0) -> Ints:
    return np.bincount(groups, rows, size).astype(np.int64)


class Tally:
    """Exact up to `capacity` distinct pairs. Beyond it the rarest are forgotten, so a count may be too low."""

    def __init__(self, capacity: int) -> None:
        self.is_exact = True
        self._capacity = capacity
        self._lock = threading.Lock()
        nothing = np.zeros(0, np.int64)
        self._parts = [Counts(pa.array([], pa.string()), nothing, nothing, nothing)]

    def add(self, counts: Counts) -> None:
        counts = counts.without_unused_texts()
        with self._lock:
            self._parts.append(counts)
            # Waiting for as much again as the merged part holds keeps merging linear overall.
            if sum(map(len, self._parts[1:])) > max(len(self._parts[0]), self._capacity // 2):
                self._parts = [self._pruned(self._merged())]

    def counts(self) -> Counts:
        with self._lock:
            if len(self._parts) > 1:
                self._parts = [self._merged()]
            return self._parts[0]

    def _merged(self) -> Counts:
        parts = self._parts
        codes, texts = distinct(pa.concat_arrays([part.texts for part in parts]))
        firsts = offsets_of(np.array([len(part.texts) for part in parts]))
        return Counts(
            texts,
            np.concatenate([codes[first + part.text] for first, part in zip(firsts, parts, strict=False)]),
            np.concatenate([part.cell for part in parts]),
            np.concatenate([part.rows for part in parts]),
        ).summed()

    def _pruned(self, counts: Counts) -> Counts:
        if len(counts) <= self._capacity:
            return counts
        self.is_exact = False
        rank = len(counts) - self._capacity - 1
        return counts.where(counts.rows > np.partition(counts.rows, rank)[rank]).without_unused_texts()


class Vocabulary:
    """Numbers a few hundred values, such as languages, alike in every batch. 0 is NULL."""

    def __init__(self) -> None:
        self._ids: dict[str | None, int] = {None: 0}
        self._lock = threading.Lock()

    @property
    def values(self) -> list[str | None]:
        return list(self._ids)

    def ids(self, column: pa.DictionaryArray) -> Ints:
        codes, values = codes_of(column)
        with self._lock:
            ids = [self._ids.setdefault(value, len(self._ids)) for value in values]
        return np.array(ids, np.int64).take(codes)
