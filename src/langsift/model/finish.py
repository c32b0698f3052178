"""Makes the output columns from language probabilities, whichever method gave them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa

from langsift.arrays import Floats, Ints, coded
from langsift.model.lookups import ids_of
from langsift.model.offer import Offer
from langsift.parsing.tags import base


class Basis(IntEnum):
    NONE = 0
    DECLARED = 1
    BROWSER = 2
    PROVIDER = 3
    SUFFIX = 4
    REGION = 5
    COUNTRY = 6
    NAME = 7


_SUREST = 1e-6  # float32 cannot tell probabilities closer to 1 than this apart
BASES = [basis.name.lower() for basis in Basis]


@dataclass(frozen=True)
class Guesses:
    best: Ints
    confidence: Floats
    second: Ints  # -1 where no other language has any chance
    second_confidence: Floats
    readable: Ints  # the offered language most likely read, or -1

    def pick(self, which: Ints) -> "Guesses":
        return Guesses(*(column.take(which) for column in vars(self).values()))

    @staticmethod
    def join(parts: Sequence["Guesses"]) -> "Guesses":
        return Guesses(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


class Finisher:
    def __init__(
        self,
        languages: list[str],
        offer: Offer | None,
        min_confidence: float,
        version: str,
        calibration: tuple[float, float] = (1, 1),
    ) -> None:
        self._languages = languages
        self._offer = offer
        self._min_confidence = min_confidence
        self._version = version
        self._calibration = calibration

    def guess(self, probabilities: Floats) -> Guesses:
        """The two likeliest languages of each row. Rows need not sum to one."""
        totals = np.einsum("rl->r", probabilities)
        cells = probabilities.reshape(-1)
        firsts = np.arange(0, cells.size, probabilities.shape[1])
        best = probabilities.argmax(axis=1)
        top = cells.take(firsts + best)
        cells[firsts + best] = 0
        second = probabilities.argmax(axis=1)
        next_top = cells.take(firsts + second)
        cells[firsts + best] = top
        readable = self._offer.readable(probabilities, totals) if self._offer else best
        return Guesses(best, top / totals, np.where(next_top > 0, second, -1), next_top / totals, readable)

    def columns(
        self, guesses: Guesses, basis: Ints, locale: Ints, locales: list[str], declared: Ints | None
    ) -> pa.RecordBatch:
        """`locale` and `declared` index `locales`. A declared language replaces the guess."""
        language_ids = ids_of([*self._languages, *map(base, locales)])
        language, second = guesses.best, guesses.second
        confidence, second_confidence = guesses.confidence, guesses.second_confidence
        if self._calibration != (1, 1):
            confidence = calibrated(confidence, *self._calibration)
            rest = (1 - confidence) / np.maximum(1 - guesses.confidence, _SUREST)
            second_confidence = np.minimum(second_confidence * rest, np.minimum(confidence, 1 - confidence))
        confidence = np.minimum(_rounded(confidence), 0.999)  # only the customer's word is certain
        chosen = np.zeros(len(basis), bool)
        if declared is not None:
            chosen = declared >= 0
            locale = np.where(chosen, declared, locale)
            language = np.array([language_ids[base(tag)] for tag in locales]).take(locale)
            confidence[chosen] = 1
            basis = np.where(chosen, Basis.DECLARED, basis)
        guessed = basis != Basis.NONE
        labelled = guessed & (confidence >= self._min_confidence)
        has_second = guessed & ~chosen & (second >= 0)
        columns = {
            "language": coded(language, list(language_ids), labelled),
            "locale": coded(locale, locales, labelled),
            "confidence": pa.array(confidence, mask=~guessed),
            "runner_up": coded(np.maximum(second, 0), self._languages, has_second),
            "runner_up_confidence": pa.array(_rounded(second_confidence), mask=~has_second),
            "basis": coded(basis, BASES),
        }
        if self._offer:
            columns["send_language"] = self._offer.column(guesses.readable, locale, locales, labelled, chosen)
        columns["model_version"] = coded(np.zeros(len(basis), np.int32), [self._version])
        return pa.record_batch(columns)


def odds(probability: Floats) -> Floats:
    probability = np.clip(probability, _SUREST, 1 - _SUREST)
    ratio: Floats = probability / (1 - probability)
    return ratio


def calibrated(confidence: Floats, power: float, factor: float) -> Floats:
    corrected = odds(confidence) ** power * factor
    probability: Floats = corrected / (1 + corrected)
    return probability


def _rounded(probabilities: Floats) -> Floats:
    rounded: Floats = np.rint(probabilities * 1000).astype(np.float64) / 1000
    return rounded
