"""Finds the words of each customer's name and mailbox, and which of them the lookups know."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langsift.arrays import Flags, Ints, distinct, numbers, offsets_of
from langsift.model.lookups import Lookups
from langsift.parsing.text import (
    GAP,
    Hashes,
    KeyIndex,
    Keys,
    Letters,
    code_points,
    composed,
    fenced,
    word_bounds,
)

LONGEST_CELL = 120  # characters of a name or mailbox that are read
_UNSPACED = ("Hani", "Kana", "Hang")  # one letter is a word, and names are written solid
_SHORTEST_PART, _LONGEST_PART = 4, 10  # of a name inside a mailbox word


@dataclass(frozen=True)
class Words:
    """The usable words of some rows, in row order. Each is a stretch of `letters`."""

    rows: int
    letters: Letters
    row: Ints
    start: Ints
    end: Ints
    key: Keys
    id: Ints  # position in the vocabulary, or -1
    in_mailbox: Flags
    is_part: Flags  # cut out of a longer word
    script: Ints  # for each row, as an index into `Lookups.scripts`; 0 for a row without words
    first_cell_end: Ints  # for each row, where its first name column ends


@dataclass(frozen=True)
class _Found:
    row: Ints
    start: Ints
    end: Ints
    in_mailbox: Flags
    is_part: Flags

    def pick(self, which: Ints) -> "_Found":
        return _Found(*(column.take(which) for column in vars(self).values()))

    def join(self, *others: "_Found") -> "_Found":
        return _Found(
            *map(np.concatenate, zip(*(vars(part).values() for part in (self, *others)), strict=True))
        )


class Alphabet:
    """Lower-cases text, and turns all that is not a letter into gaps."""

    def __init__(self, lookups: Lookups) -> None:
        table = lookups.tables.parquet("letters.parquet")
        points = numbers(table["code_point"])
        self.lower = np.full(2**16, GAP, np.uint16)
        self.lower[points] = numbers(table["letter"])
        self.plain = np.full(2**16, GAP, np.uint16)  # without accents
        self.plain[points] = numbers(table["plain"])
        self.script = np.zeros(2**16, np.uint8)
        self.script[points] = numbers(pc.index_in(table["script"], pa.array(lookups.scripts)).fill_null(0))
        self.unspaced = np.isin(lookups.scripts, _UNSPACED)

    def letters(self, points: Ints) -> Letters:
        return self.lower.take(points, mode="clip")


class WordFinder:
    def __init__(self, lookups: Lookups, vocabulary: KeyIndex, common: Keys) -> None:
        """`common` holds the sorted keys of the names that are looked for inside longer words."""
        self._alphabet = Alphabet(lookups)
        self._vocabulary = vocabulary
        self._common = KeyIndex(common)
        rows = lookups.tables.rows("non_names.csv")
        points, offsets = code_points(pa.array([row["word"] for row in rows]))
        keys = Hashes(self._alphabet.letters(points)).keys(offsets[:-1], offsets[1:] - 1)
        order = np.argsort(keys)
        self._non_names = KeyIndex(keys[order])
        # Some people are called Sales or Post, so role words count in a name. Position -1 is any other word.
        self._fit_for_names = np.append(np.array([row["kind"] == "role" for row in rows])[order], True)

    def find(self, names: Sequence[pa.StringArray], mailboxes: pa.StringArray) -> Words:
        cells = [composed(_clipped(column)) for column in (*names, mailboxes)]
        points, offsets = code_points(*cells)
        letters = self._alphabet.letters(points)
        hashes = Hashes(letters)
        found = _all_words(points, letters, offsets, numbers(pc.utf8_length(cells[-1])))
        found = self._usable(found, letters, hashes)
        if found.in_mailbox.any():
            found = self._usable(self._without_own_name(found, letters, len(mailboxes)), letters, hashes)

        keys = hashes.keys(found.start, found.end)
        ids = self._vocabulary.find(keys)
        unspaced = self._alphabet.unspaced.take(self._alphabet.script.take(letters.take(found.start)))
        solid = (ids < 0) & (found.end - found.start > 1) & (found.in_mailbox | unspaced)
        if solid.any():
            whole, cut = np.flatnonzero(~solid), np.flatnonzero(solid)
            parts = self._usable(self._parts(found.pick(cut), unspaced[cut], hashes), letters, hashes)
            part_keys = hashes.keys(parts.start, parts.end)
            found = found.pick(whole).join(parts)
            order = np.argsort(found.start, kind="stable")
            found = found.pick(order)
            keys = np.concatenate([keys[whole], part_keys])[order]
            ids = np.concatenate([ids[whole], self._vocabulary.find(part_keys)])[order]

        fresh = np.flatnonzero(~_repeats(found.row, keys))
        found = found.pick(fresh)
        script = self._row_scripts(found, letters, len(mailboxes))
        by_row = {"script": script, "first_cell_end": offsets[:-1] + numbers(pc.utf8_length(cells[0]))}
        return Words(len(mailboxes), letters, key=keys[fresh], id=ids[fresh], **by_row, **vars(found))

    def _usable(self, found: _Found, letters: Letters, hashes: Hashes) -> _Found:
        """Without initials, titles, placeholders, legal forms and role mailboxes."""
        script = self._alphabet.script.take(letters.take(found.start))
        long_enough = found.end - found.start >= np.where(
            self._alphabet.unspaced.take(script), 1, 2 + found.in_mailbox
        )
        listed = self._non_names.find(hashes.keys(found.start, found.end))
        is_name = (listed < 0) | (self._fit_for_names.take(listed) & ~found.in_mailbox)
        return found.pick(np.flatnonzero(long_enough & is_name & (script > 0)))

    def _without_own_name(self, found: _Found, letters: Letters, rows: int) -> _Found:
        """Trims a row's first and last name off its mailbox words: `jsmith` is no second witness."""
        plain = Hashes(self._alphabet.plain.take(letters))
        named, boxed = np.flatnonzero(~found.in_mailbox), np.flatnonzero(found.in_mailbox)
        start, end = found.start[boxed], found.end[boxed]
        for order in (named[::-1], named):  # the last write to a row stands
            own = np.zeros((2, rows), np.intp)
            own[0, found.row[order]], own[1, found.row[order]] = found.start[order], found.end[order]
            own_start, own_end = own.take(found.row[boxed], axis=1)
            key, length = plain.keys(own_start, own_end), own_end - own_start
            length *= length >= 3
            start += length * (plain.keys(start, np.minimum(start + length, end)) == key)
            end -= length * (plain.keys(np.maximum(end - length, start), end) == key)
        found.is_part[boxed] = (start != found.start[boxed]) | (end != found.end[boxed])
        found.start[boxed], found.end[boxed] = start, end
        return found

    def _parts(self, words: _Found, unspaced: Flags, hashes: Hashes) -> _Found:
        """Each word as a common name at its start, one at its end, and what lies between."""
        shortest = np.where(unspaced, 1, _SHORTEST_PART)
        head = words.start + self._longest_name(words.start, words.end - words.start, shortest, hashes, 1)
        tail = words.end - self._longest_name(words.end, (words.end - head) * ~unspaced, shortest, hashes, -1)
        is_part = words.is_part | (head > words.start) | (tail < words.end)
        cuts = ((words.start, head), (head, tail), (tail, words.end))
        first, *rest = (_Found(words.row, start, end, words.in_mailbox, is_part) for start, end in cuts)
        parts = first.join(*rest)
        return parts.pick(np.flatnonzero(parts.end > parts.start))

    def _longest_name(self, edge: Ints, room: Ints, shortest: Ints, hashes: Hashes, direction: int) -> Ints:
        lengths = np.arange(1, _LONGEST_PART + 1)
        word, length = np.divmod(
            np.flatnonzero((lengths <= room[:, None]) & (lengths >= shortest[:, None])), len(lengths)
        )
        length += 1
        near = edge.take(word)
        hits = np.flatnonzero(
            self._common.find(hashes.keys(*(near, near + direction * length)[::direction])) >= 0
        )
        longest = np.zeros(len(edge), np.intp)
        longest[word[hits]] = length[hits]  # lengths ascend, and the last write stands
        return longest

    def _row_scripts(self, found: _Found, letters: Letters, rows: int) -> Ints:
        """A row's script other than Latin, if a word starts and ends in one. Kana outranks Han."""
        first, last = (self._alphabet.script.take(letters.take(at)) for at in (found.start, found.end - 1))
        scripts = np.zeros(rows, np.uint8)
        np.maximum.at(
            scripts, found.row, np.where(np.minimum(first, last) > 1, np.maximum(first, last), np.uint8(1))
        )
        return scripts


def spelt_out(chunks: Sequence[Words], choose: Callable[[Words], Ints]) -> tuple[Ints, Ints, pa.StringArray]:
    """The chosen words of a batch: each one's row, its position among the distinct ones, and their text."""
    chosen = [(words, choose(words)) for words in chunks]
    first_rows = offsets_of(np.array([words.rows for words in chunks]))
    rows = np.concatenate(
        [words.row[at] + first for (words, at), first in zip(chosen, first_rows, strict=False)]
    )
    codes, keys = distinct(pa.array(np.concatenate([words.key[at] for words, at in chosen])))
    # Codes count up in order of first appearance, which is where each word is spelt out, once.
    is_first = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
    firsts = np.split(is_first, offsets_of(np.array([len(at) for _, at in chosen]))[1:-1])
    texts = (
        fenced(words.letters, words.start[at[first]], words.end[at[first]])[0][1:]
        for (words, at), first in zip(chosen, firsts, strict=True)
    )
    text = b"".join(map(bytes, texts)).decode("utf-16-le")
    return rows, codes, pc.split_pattern(pa.array([text]), chr(GAP)).flatten()[: len(keys)]


def _clipped(cells: pa.StringArray) -> pa.StringArray:
    too_long = numbers(pc.binary_length(cells)).max(initial=0) > LONGEST_CELL
    return pc.utf8_slice_codeunits(cells, 0, LONGEST_CELL) if too_long else cells


def _all_words(points: Ints, letters: Letters, offsets: Ints, mailbox_lengths: Ints) -> _Found:
    """Every run of letters, but for those in a mailbox's `+tag` or in the host of an address typed as a name."""
    start, end = word_bounds(letters)
    row = np.repeat(np.arange(len(offsets) - 1), np.diff(np.searchsorted(start, offsets)))
    mailbox_starts = offsets[1:] - mailbox_lengths - 1
    found = _Found(row, start, end, start >= mailbox_starts.take(row), np.zeros(len(row), bool))
    signs = np.flatnonzero((points == ord("+")) | (points == ord("@")))[::-1]
    if not len(signs):
        return found
    sign_rows = np.searchsorted(offsets, signs, side="right") - 1
    in_mailbox = signs >= mailbox_starts[sign_rows]
    stops = in_mailbox | (points[signs] == ord("@"))
    limits = np.full((2, len(offsets)), len(points))
    limits[in_mailbox[stops].astype(np.intp), sign_rows[stops]] = signs[stops]
    return found.pick(np.flatnonzero(start < limits[found.in_mailbox.astype(np.intp), row]))


def _repeats(rows: Ints, keys: Keys) -> Flags:
    repeated = np.zeros(len(keys), bool)
    for back in (1, 2, 3):
        repeated[back:] |= (keys[back:] == keys[:-back]) & (rows[back:] == rows[:-back])
    return repeated
