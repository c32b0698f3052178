"""Finds the words of each customer's name and mailbox, and which of them the lookups know."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langsift.arrays import Flags, Ints, distinct, numbers, offsets_of, spans, texts
from langsift.grouping import distinct_keys
from langsift.model.lookups import Lookups
from langsift.model.word_loops import MOST_WORDS, Found, Lexicon, find_words
from langsift.parsing.keys import GAP, Keys, Letters, key_index, keys_at
from langsift.parsing.text import letters_of

_UNSPACED = ("Hani", "Kana", "Hang")


@dataclass(frozen=True)
class Words:
    """The usable words of a batch, in row order. Each is a stretch of `letters`."""

    letters: Letters
    start: Ints
    end: Ints
    key: Keys
    id: Ints  # position in the vocabulary, or -1
    column: Ints  # which of the name columns it is from
    in_mailbox: Flags
    is_part: Flags  # cut out of a longer word
    bounds: Ints  # between rows
    # For each row:
    script: Ints  # an index into `Lookups.scripts`; 0 without words
    has_name: Flags  # enough of one to make a label by itself
    in_columns: Flags  # whether the name columns had a word

    @cached_property
    def row(self) -> Ints:
        return np.repeat(np.arange(len(self.script)), np.diff(self.bounds))

    def spelt(self, which: Ints) -> tuple[Ints, pa.StringArray]:
        """The position of each of those words among the distinct ones, and their text."""
        codes, examples = distinct_keys(self.key.take(which))
        starts, lengths = self.start[which[examples]], (self.end - self.start + 1)[which[examples]]
        letters = self.letters.take(spans(starts, lengths))
        letters[offsets_of(lengths)[1:] - 1] = GAP
        return codes, pc.split_pattern(texts([letters.tobytes().decode("utf-16-le")]), chr(GAP)).flatten()[
            :-1
        ]


class Alphabet:
    """By code point: the lower-case letter or a gap, the same without accents, and its script."""

    def __init__(self, lookups: Lookups) -> None:
        table = lookups.tables.parquet("letters.parquet")
        points = numbers(table["code_point"])
        self.lower = np.full(2**16, GAP, np.uint16)
        self.lower[points] = numbers(table["letter"])
        self.plain = np.full(2**16, GAP, np.uint16)
        self.plain[points] = numbers(table["plain"])
        codes, scripts = distinct(table["script"].chunk(0))
        self.script = np.zeros(2**16, np.uint8)
        self.script[points] = np.array([lookups.scripts.index(script) for script in scripts.to_pylist()])[
            codes
        ]
        self.unspaced = np.array([script in _UNSPACED for script in lookups.scripts])


class WordFinder:
    def __init__(self, lookups: Lookups, vocabulary: Keys, common: Flags) -> None:
        alphabet = Alphabet(lookups)
        self._lower = alphabet.lower
        rows = lookups.tables.rows("non_names.csv")
        letters, bounds = letters_of(texts([row["word"] for row in rows]), alphabet.lower, len(rows))
        keys = keys_at(letters, bounds[:-1], np.add(bounds[:-1], [len(row["word"]) for row in rows]))
        order = np.argsort(keys)
        is_role = np.array([row["kind"] == "role" for row in rows])[order]
        indexes = key_index(vocabulary), key_index(vocabulary[common]), key_index(keys[order])
        self._lexicon = Lexicon(*indexes, is_role, alphabet.plain, alphabet.script, alphabet.unspaced)

    def find(self, names: Sequence[pa.StringArray], emails: pa.StringArray) -> Words:
        rows = len(emails)
        letters, cells = letters_of(pa.concat_arrays([*names, emails]), self._lower, len(names) * rows)
        room = rows * MOST_WORDS  # untouched pages cost nothing
        found = Found(
            start=np.empty(room, np.int32),
            end=np.empty(room, np.int32),
            key=np.empty(room, np.uint64),
            id=np.empty(room, np.int32),
            column=np.empty(room, np.uint8),
            is_part=np.empty(room, bool),
            bounds=np.empty(rows + 1, np.intp),
            script=np.empty(rows, np.uint8),
            named=np.empty(rows, np.uint8),
        )
        find_words(letters, cells, len(names), self._lexicon, found)
        used = slice(found.bounds[-1])
        return Words(
            letters=letters,
            start=found.start[used],
            end=found.end[used],
            key=found.key[used],
            id=found.id[used],
            column=found.column[used],
            in_mailbox=found.column[used] == len(names),
            is_part=found.is_part[used],
            bounds=found.bounds,
            script=found.script,
            has_name=found.named > 0,
            in_columns=found.named == 2,
        )
