"""Cuts each row's letters into usable words. These are the rules; `words.py` prepares what they need."""

from typing import NamedTuple

import numpy as np

from langsift.arrays import Flags, Ints
from langsift.compiled import loop, step, wide
from langsift.parsing.keys import GAP, KeyIndex, Keys, Letters, key_of, position

MOST_WORDS = 10  # of one row
_SHORTEST_PART, _LONGEST_PART = 4, 10  # of a name inside a mailbox word


class Lexicon(NamedTuple):
    vocabulary: KeyIndex
    common: KeyIndex  # the names that are looked for inside longer words
    non_names: KeyIndex
    is_role: Flags  # for each non-name; some people are called Sales or Post, so these count in a name
    plain: Letters  # by letter, without its accents
    script: Ints  # by letter
    unspaced: Flags  # by script: one letter is a word, and names are written solid


class Found(NamedTuple):
    start: Ints
    end: Ints
    key: Keys
    id: Ints
    column: Ints
    is_part: Flags
    bounds: Ints  # between rows
    script: Ints  # for each row
    named: Ints  # for each row: 2 with a word in a name column, else 1 with a known name in the mailbox


@loop
def find_words(letters: Letters, cells: Ints, mailbox: int, lexicon: Lexicon, found: Found) -> None:
    """`cells` holds the offsets of one column after another, and column `mailbox` is the last."""
    rows, count = len(found.script), 0
    for row in range(rows):
        first = found.bounds[row] = count
        named = count
        for column in range(mailbox + 1):
            at, stop = cells[column * rows + row], cells[column * rows + row + 1]
            in_mailbox = column == mailbox
            if in_mailbox:
                named = count
            while at < stop:
                start = at
                while letters[at] != GAP:
                    at += 1
                end, at = at, at + 1
                if end == start:
                    continue
                head = tail = end
                is_part = False
                if in_mailbox and named > first:  # `jsmith` is no second witness for John Smith
                    whole = end - start
                    for own in (first, named - 1):
                        start, end = _without(letters, start, end, found.start[own], found.end[own], lexicon)
                    head = tail = end
                    is_part = end - start < whole
                # The word as a whole; if it is unknown and may be several, then its head, middle and tail.
                for piece in range(4):
                    left, right = ((start, end), (start, head), (head, tail), (tail, end))[piece]
                    unspaced = lexicon.unspaced[lexicon.script[letters[left]]]
                    key = key_of(letters, left, right)
                    usable = _is_usable(letters[left], right - left, key, in_mailbox, lexicon)
                    may_be_several = piece == 0 and usable and (in_mailbox or unspaced)
                    if may_be_several and position(lexicon.vocabulary, key) < 0:
                        head, tail = _cuts(letters, start, end, unspaced, lexicon.common)
                        if head > start or tail < end:
                            is_part = True
                            continue
                    for earlier in range(first, count):
                        usable &= found.key[earlier] != key
                    if usable and count - first < MOST_WORDS:
                        found.start[count], found.end[count], found.key[count] = left, right, key
                        found.column[count], found.is_part[count] = column, is_part
                        count += 1
                    if piece == 0:
                        break
    found.bounds[rows] = count
    # In a loop of their own, the processor overlaps these searches' waits for memory.
    for word in range(count):
        found.id[word] = position(lexicon.vocabulary, found.key[word])
    for row in range(rows):
        _describe(letters, row, mailbox, lexicon, found)


@step
def _is_usable(letter: int, length: int, key: np.uint64, in_mailbox: bool, lexicon: Lexicon) -> bool:
    """Not an initial, a title, a placeholder, a legal form or a role mailbox."""
    script = lexicon.script[letter]
    if script == 0 or length < (1 if lexicon.unspaced[script] else 3 if in_mailbox else 2):
        return False
    listed = position(lexicon.non_names, key)
    return listed < 0 or (lexicon.is_role[listed] and not in_mailbox)


@step
def _without(
    letters: Letters, start: int, end: int, own: int, own_end: int, lexicon: Lexicon
) -> tuple[int, int]:
    """A stretch with another trimmed off its start or its end, accents aside."""
    length = own_end - own
    if 3 <= length <= end - start:
        for side in (start, end - length):
            same = 0
            while same < length and lexicon.plain[letters[side + same]] == lexicon.plain[letters[own + same]]:
                same += 1
            if same == length:
                return (start + length, end) if side == start else (start, end - length)
    return start, end


@step
def _cuts(letters: Letters, start: int, end: int, unspaced: bool, common: KeyIndex) -> tuple[int, int]:
    """Where the longest common name at the start of a word ends, and where that at its end starts."""
    head, tail = start, end
    for length in range(min(end - start - 1, _LONGEST_PART), 0 if unspaced else _SHORTEST_PART - 1, -1):
        if position(common, key_of(letters, start, start + length)) >= 0:
            head = start + length
            break
    for length in range(0 if unspaced else min(end - head, _LONGEST_PART), _SHORTEST_PART - 1, -1):
        if position(common, key_of(letters, end - length, end)) >= 0:
            tail = end - length
            break
    return head, tail


@step
def _describe(letters: Letters, row: int, mailbox: int, lexicon: Lexicon, found: Found) -> None:
    first, count = found.bounds[row], found.bounds[row + 1]
    script, latin_names, telling = 0, 0, False
    for word in range(first, count):
        opening, closing = (
            lexicon.script[letters[found.start[word]]],
            lexicon.script[letters[found.end[word] - 1]],
        )
        # One Greek letter in a Latin word is decoration. Kana outranks Han, and any script Latin.
        script = max(script, max(opening, closing) if min(opening, closing) > 1 else 1)
        latin_names += opening == 1 and found.column[word] < mailbox
        # `xkcd77` is nobody's name.
        telling |= found.id[word] >= 0 and found.end[word] - found.start[word] >= 4 + found.is_part[word]
    found.script[row] = 1 if latin_names >= 2 else script  # beside a whole Latin name, others only add to it
    found.named[row] = 2 if count > first and found.column[first] < mailbox else wide(telling)
