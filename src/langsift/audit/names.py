"""Each language's most frequent and most distinctive given names."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from langsift.arrays import Flags, Ints, numbers
from langsift.audit.privacy import FLOOR
from langsift.audit.tally import Counts

FINAL, WITHOUT_NAMES = LABELLINGS = ("final", "without_names")
MOST_FREQUENT, MOST_DISTINCTIVE = 100, 25


@dataclass(frozen=True)
class Name:
    given_name: str
    customers: int
    share: float  # of the language's customers who have a given name
    lift: float  # that share, over the name's share of all customers who have one
    distinctive: int | None  # its rank among the language's most distinctive names, from 0


def leading_names(counts: Counts, named: Ints, step: int = 1) -> dict[int, list[Name]]:
    """By language id, commonest first. Cells are language ids, and `named` is each one's customers.

    Counts are rounded down to `step` before anything is worked out from them.
    """
    everywhere = counts.text_totals() // step * step
    counts = counts.where((counts.rows >= FLOOR) & (counts.cell > 0))
    language, customers, everywhere = counts.cell, counts.rows // step * step, everywhere[counts.text]
    texts = counts.texts.take(counts.text)
    alphabet = numbers(pc.rank(texts, tiebreaker="min"))
    share = customers / named[language]
    lift = share / (everywhere / named.sum())
    # Lift alone would rank five customers who happen to share a language above five thousand.
    evidence = np.where(lift > 1, customers / (everywhere - customers + FLOOR), 0)
    frequent = ranks(language, np.lexsort((alphabet, -customers, language)))
    distinctive = ranks(language, np.lexsort((alphabet, -customers, -evidence, language)))
    is_distinctive: Flags = (distinctive < MOST_DISTINCTIVE) & (lift > 1)
    kept = np.flatnonzero((frequent < MOST_FREQUENT) | is_distinctive)
    kept = kept[np.argsort(frequent[kept], kind="stable")]
    names: dict[int, list[Name]] = {}
    for at, text in zip(kept, texts.take(kept).to_pylist(), strict=True):
        rank = int(distinctive[at]) if is_distinctive[at] else None
        name = Name(text, int(customers[at]), float(share[at]), float(lift[at]), rank)
        names.setdefault(int(language[at]), []).append(name)
    return names


def ranks(groups: Ints, order: Ints) -> Ints:
    """Each entry's position within its group, given an order that sorts by group first."""
    positions = np.empty(len(order), np.intp)
    positions[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return positions
