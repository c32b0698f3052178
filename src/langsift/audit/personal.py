"""Tells a family's own mail domain, which gives a surname away, from a provider's or a company's."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langsift.arrays import Flags, Ints, buffers, numbers
from langsift.model.details import Details
from langsift.model.lookups import Lookups
from langsift.model.names import NameModel
from langsift.model.words import Alphabet, Words

NAMESAKES = 0.25  # of a domain's customers, for it to be theirs
_LETTERS = 4  # few enough to survive a respelling, as from Müller to mueller


class PersonalDomains:
    def __init__(self, lookups: Lookups) -> None:
        self._lookups = lookups
        self._plain = Alphabet(lookups).plain

    def namesakes(self, details: Details) -> Flags:
        """The rows whose unlisted domain starts or ends as one of the words of their name does."""
        domains = details.domain.dictionary
        found = np.zeros(len(details.domain), bool)
        if not len(domains):
            return found
        text, bounds = buffers(domains)
        lengths = np.maximum(numbers(pc.find_substring(domains, ".")), 0)
        row_domain = np.where(details.domain_is_listed, -1, numbers(details.domain.indices.fill_null(-1)))
        if words := details.evidence.words:
            rows = words.row
            asked = np.flatnonzero(row_domain.take(rows) >= 0)
            domain = row_domain.take(rows.take(asked))
            start, length = bounds.take(domain), lengths.take(domain)
            for edge, direction in ((start, 1), (start + length - 1, -1)):
                found[rows[asked[self._alike(words, asked, text, edge, length, direction)]]] = True
        return found

    def surnames(self, domains: Sequence[str]) -> set[str]:
        """The domains that hold a known surname, for when there is no name to compare them with."""
        if not domains:
            return set()
        labels = pa.array([_in_unicode(domain.partition(".")[0]) for domain in domains])
        words = self._names.finder.find([labels], pa.repeat("", len(labels)))
        is_surname = (words.id >= 0) & (self._names.given_share.take(words.id) < 0.5)
        return {domains[row] for row in words.row[is_surname]}

    @cached_property
    def _names(self) -> NameModel:
        return NameModel(self._lookups)

    def _alike(self, words: Words, asked: Ints, text: Ints, edge: Ints, room: Ints, direction: int) -> Ints:
        """Positions in `asked` of the words whose outer letters are those of the text from `edge` inwards."""
        start, end = words.start.take(asked), words.end.take(asked)
        word_edge, letters = start if direction > 0 else end - 1, np.minimum(end - start, _LETTERS)
        alike = np.flatnonzero(letters <= room)
        for step in range(_LETTERS):
            inwards = np.minimum(step, letters.take(alike) - 1) * direction
            letter = self._plain.take(words.letters.take(word_edge.take(alike) + inwards))
            alike = alike[letter == text.take(edge.take(alike) + inwards)]
        return alike


def is_international(domain: str) -> bool:
    """Its letters cannot be compared with a name's byte by byte."""
    label = domain.partition(".")[0]
    return label.startswith("xn--") or not label.isascii()


def _in_unicode(label: str) -> str:
    try:
        return label.encode("ascii").decode("idna")
    except UnicodeError:
        return label
