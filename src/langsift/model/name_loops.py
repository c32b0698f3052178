"""The arithmetic of names: from a word's letters to its costs, and from a row's words to its likelihoods.

A cost is a negative log-likelihood in steps, one byte for each column of the name tables.
"""

import math
from typing import NamedTuple

import numpy as np

from langsift.arrays import Flags, Floats, Ints
from langsift.compiled import exp, loop, step
from langsift.parsing.keys import GAP, KeyIndex, Keys, Letters, position, prefixed

COST_UNIT = 0.125  # of the lookups' costs
WORD_UNIT = 1 / 24  # of a word's final costs
GRAM_ORDER = 4
_MOST_WITNESSES = 5.0  # keeps a row's summed costs within what `exp` takes
_ZERO = np.float32(0)


class Grams(NamedTuple):
    keys: KeyIndex
    costs: Ints  # of an n-gram's last letter after its others: a row for each


class Shares(NamedTuple):
    """Listed names, as entries that each give one column's share. A word's entries stand together."""

    bounds: Ints
    columns: Ints
    costs: Ints


class Learnt(NamedTuple):
    """A company's own names, with a key for each entry."""

    keys: KeyIndex
    columns: Ints
    costs: Floats
    shipped: Ints  # for each column, the cost of the share left to the shipped likelihood


def spelling_costs(letters: Letters, starts: Ints, ends: Ints, grams: Grams) -> Ints:
    """The cost of each stretch under the character models, in `COST_UNIT`s."""
    starts, ends = starts.astype(np.intp), ends.astype(np.intp)
    keys = np.empty((int((ends - starts + 1).sum()), GRAM_ORDER), np.uint64)
    out = np.zeros((len(starts), grams.costs.shape[1]), np.int32)
    _spelling_costs(letters, starts, ends, grams, keys, np.empty(len(keys), np.intp), out)
    return out


@loop
def _spelling_costs(
    letters: Letters, starts: Ints, ends: Ints, grams: Grams, keys: Keys, found: Ints, out: Ints
) -> None:
    """Each letter, and the word's end, goes by the longest n-gram that ends in it.

    Three simple loops are several times quicker than one, as the processor overlaps their waits for memory.
    """
    at = 0
    for word in range(len(starts)):
        start, end = starts[word], ends[word]
        for last in range(start, end + 1):
            key = np.uint64(0)
            for back in range(GRAM_ORDER):
                if last - back >= start - 1:
                    key = prefixed(key, letters[last - back] if start <= last - back < end else GAP)
                keys[at, back] = key
            at += 1
    for at in range(len(found)):
        found[at] = position(grams.keys, keys[at, GRAM_ORDER - 1])
    at = 0
    for word in range(len(starts)):
        total = out[word]
        for _ in range(starts[word], ends[word] + 1):
            gram, order = found[at], GRAM_ORDER - 1
            while gram < 0 < order:
                order -= 1
                gram = position(grams.keys, keys[at, order])
            at += 1
            if gram >= 0:
                costs = grams.costs[gram]
                for column in range(len(total)):
                    total[column] += costs[column]


@step
def _either(cost: int, other: float) -> int:
    """The cost of the sum of two probabilities."""
    return round(min(cost, other) - math.log1p(math.exp(-abs(cost - other) * COST_UNIT)) / COST_UNIT)


@loop
def word_costs(
    spelling: Ints, ids: Ints, keys: Keys, shares: Shares, learnt: Learnt, anybody: Floats, out: Ints
) -> None:
    """Adds listed shares to `spelling`, then the floor that `anybody` weighs from all columns."""
    for word in range(len(ids)):
        costs = spelling[word]
        if ids[word] >= 0:
            for entry in range(shares.bounds[ids[word]], shares.bounds[ids[word] + 1]):
                costs[shares.columns[entry]] = _either(
                    costs[shares.columns[entry]], float(shares.costs[entry])
                )
        if len(learnt.columns):
            for column in range(len(costs)):
                costs[column] += learnt.shipped[column]
            entry = position(learnt.keys, keys[word])
            while entry >= 0 and learnt.keys.keys[entry] == keys[word]:
                costs[learnt.columns[entry]] = _either(costs[learnt.columns[entry]], learnt.costs[entry])
                entry += 1

        least, floor, final = costs[0], _ZERO, out[word]
        for column in range(len(costs)):
            least = min(least, costs[column])
        for column in range(len(costs)):
            costs[column] = min(np.int32(costs[column] - least), np.int32(20 / COST_UNIT))
            floor += anybody[column] * exp(np.float32(costs[column]) * np.float32(-COST_UNIT))
        floor = np.float32(math.log(floor))
        for column in range(len(costs)):
            # log(exp(score) + exp(floor)) to within 0.03, in a form that compiles to SIMD instructions.
            score = np.float32(costs[column]) * np.float32(-COST_UNIT)
            near = max(np.float32(1) - abs(score - floor) * np.float32(1 / 4), _ZERO)
            score = max(score, floor) + near * near * near * np.float32(math.log(2))
            final[column] = np.int32(
                min((np.float32(0.5) - score) * np.float32(1 / WORD_UNIT), np.float32(255))
            )


@loop
def word_strengths(
    bounds: Ints,
    ids: Ints,
    in_mailbox: Flags,
    is_part: Flags,
    given: Floats,
    by_kind: Floats,
    damping: float,
    out: Floats,
) -> None:
    """`by_kind` holds (unseen, known) for a name's words, a mailbox's and its parts; then a given name's."""
    for row in range(len(bounds) - 1):
        total = 0.0
        for word in range(bounds[row], bounds[row + 1]):
            known = ids[word] >= 0
            out[word] = by_kind[known + 2 * in_mailbox[word] + 2 * (in_mailbox[word] and is_part[word])]
            if known and not in_mailbox[word]:
                out[word] += (by_kind[6] - out[word]) * given[word]
            total += out[word]
        if total > 1:
            damped = min(np.float32(total) ** np.float32(-damping), _MOST_WITNESSES / total)
            for word in range(bounds[row], bounds[row + 1]):
                out[word] *= damped


@loop
def row_likelihoods(
    bounds: Ints, costs: Ints, strengths: Floats, countries: Ints, varieties: Ints, sums: Floats, out: Floats
) -> None:
    """`costs` and `strengths` are those of the words from `bounds[0]` on. `sums` is scratch."""
    for row in range(len(out)):
        for column in range(len(sums)):
            sums[column] = 0
        for word in range(bounds[row] - bounds[0], bounds[row + 1] - bounds[0]):
            of_word, strength = costs[word], strengths[word] * np.float32(WORD_UNIT)
            for column in range(len(sums)):
                sums[column] -= strength * np.float32(of_word[column])
        for variety in range(len(varieties)):
            if varieties[variety, 0] == countries[row]:
                sums[varieties[variety, 1]] = sums[varieties[variety, 2]]
        likelihoods = out[row]
        for language in range(len(likelihoods)):
            likelihoods[language] = exp(sums[language])
