"""The tallies that only the report needs."""

import threading
from collections import Counter
from collections.abc import Mapping

import numpy as np

from langsift.arrays import Ints, coded, numbers
from langsift.audit.names import FINAL, LABELLINGS, WITHOUT_NAMES
from langsift.audit.personal import PersonalDomains
from langsift.audit.tally import IDS, Counts, Tally, Vocabulary, pack
from langsift.model.engine import Labelled
from langsift.model.lookups import Lookups

UNLISTED, NAMESAKE, LISTED = range(3)  # what a row's domain is to it
_PAIRS = 400_000
_STEPS = 1001  # confidences have three decimals


class Breakdown:
    def __init__(self, lookups: Lookups, languages: Vocabulary) -> None:
        self.labels = Tally(10 * _PAIRS)  # country; final label, label without names, the name's language
        self.domains = Tally(_PAIRS)  # domain; final label, label without names, what the domain is
        self.names = {labelling: Tally(_PAIRS) for labelling in LABELLINGS}  # name; label, country
        self.expected: Counter[str] = Counter()
        self.confidences = np.zeros(_STEPS, np.int64)  # labelled rows, by thousandths
        self.confidence_sums = np.zeros(IDS)  # by language
        self.personal = PersonalDomains(lookups)
        self._places = lookups.places
        self._languages = languages
        self._lock = threading.Lock()

    def add(self, labelled: Labelled, labels: Mapping[str, Ints], country: Ints) -> None:
        """`labels` has each row's language id, by labelling."""
        details, final, without = labelled.details, labels[FINAL], labels[WITHOUT_NAMES]
        by_name = self._languages.ids(details.name_language)
        self.labels.add(Counts.of(coded(country, self._places), pack(final, without, by_name)))
        kind = np.where(details.domain_is_listed, LISTED, NAMESAKE * self.personal.namesakes(details))
        self.domains.add(Counts.of(details.domain, pack(final, without, kind)))

        confidence = numbers(labelled.labels["confidence"])[final > 0]
        steps = np.rint(confidence * (_STEPS - 1)).astype(np.intp)
        with self._lock:
            self.expected.update(details.expected)
            self.confidences += np.bincount(steps, minlength=_STEPS)
            self.confidence_sums += np.bincount(final[final > 0], steps, IDS) / (_STEPS - 1)
