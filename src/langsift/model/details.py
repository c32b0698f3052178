"""What the audit and the evaluation need to know of a batch beyond its labels, worked out when asked for."""

from collections.abc import Mapping
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langsift.arrays import Flags, Ints, coded
from langsift.model.evidence import Evidence
from langsift.model.scoring import Scored
from langsift.model.words import Words
from langsift.parsing.tags import base

if TYPE_CHECKING:
    from langsift.model.engine import Engine

_MAINLY = 0.7  # of a word's uses, to be known mainly as a given name, or mainly as a surname


class Detail(IntEnum):
    LABELS = 0
    NAMES = 1  # `given_name` will be asked for
    REPORT = 2  # so will `name_language` and `expected`


class Details:
    """Every column has a value for each row. Text ones are dictionary-encoded, and NULL where unknown."""

    def __init__(
        self,
        engine: "Engine",
        columns: Mapping[str, pa.Array],
        evidence: Evidence,
        scored: Scored,
        labels: pa.RecordBatch,
    ) -> None:
        self._engine = engine
        self.columns = columns
        self.evidence = evidence
        self._scored = scored
        self._labels = labels

    @cached_property
    def country(self) -> pa.DictionaryArray:
        return self._engine.countries(self.evidence)

    @cached_property
    def language_without_names(self) -> pa.DictionaryArray:
        """The label that `--ignore name` would give."""
        if not self._engine.uses_names:
            return self._labels["language"]
        return self._engine.language(self.evidence, self._engine.scorer.without_names(self.evidence))

    @cached_property
    def name_language(self) -> pa.DictionaryArray:
        """What the name would choose if nothing else were known."""
        languages, named = (
            self._engine.lookups.languages,
            self.evidence.situations.has_name.take(self.evidence.situation),
        )
        chosen = self._scored.name_language
        if chosen is None and self.evidence.words:
            chosen = self._engine.scorer.with_names(
                self.evidence, self._engine.names, audit=True
            ).name_language
        return coded(named * 0 if chosen is None else chosen, languages, named)

    @cached_property
    def expected(self) -> dict[str, float]:
        """Customers by language, with each guess spread over the languages by their probabilities."""
        assert self._scored.expected is not None
        counts = dict(zip(self._engine.lookups.languages, self._scored.expected.tolist(), strict=True))
        if (declared := self.evidence.declared) is not None:
            for locale, count in zip(
                self.evidence.locales, np.bincount(declared[declared >= 0]).tolist(), strict=False
            ):
                counts[base(locale)] = counts.get(base(locale), 0) + count
        return counts

    @cached_property
    def domain(self) -> pa.DictionaryArray:
        """The registered domain of the e-mail address."""
        if self.evidence.domains is None:
            return self._nulls()
        return self._engine.domains.registered(self.evidence.domains)

    @cached_property
    def domain_is_listed(self) -> Flags:
        """Whether providers.csv, or the fitted model, knows the address's domain."""
        domains = self.evidence.domains
        return domains.is_provider if domains else np.zeros(len(self._labels), bool)

    @cached_property
    def given_name(self) -> pa.DictionaryArray:
        """Capitalised. From a full name, only a word that the lookups know mainly as a given name."""
        if not self.evidence.words or not self.columns.keys() & {"first_name", "name"}:
            return self._nulls()
        chosen = self._given_words(self.evidence.words)
        codes, names = self.evidence.words.spelt(chosen)
        names = pc.replace_substring_regex(names, "σ$", "ς")
        by_row = np.full(len(self._labels), -1)
        by_row[self.evidence.words.row[chosen]] = codes
        # Georgian has capitals in Unicode, but names are not written with them.
        names = pc.if_else(
            pc.match_substring_regex(names, r"^\p{Georgian}"), names, pc.utf8_capitalize(names)
        )
        return coded(np.maximum(by_row, 0), names, by_row >= 0)

    def _given_words(self, words: Words) -> Ints:
        share = self._engine.names.given_share.take(words.id)
        if "first_name" in self.columns:  # people do type their surname there
            fits = (words.id < 0) | (share > 1 - _MAINLY)
        else:
            fits = (words.id >= 0) & (share >= _MAINLY)
        at = np.flatnonzero(fits & (words.column == 0) & ~words.in_mailbox)
        firsts: Ints = at[np.diff(words.row[at], prepend=-1) > 0]
        return firsts

    def _nulls(self) -> pa.DictionaryArray:
        return pa.nulls(len(self._labels), pa.dictionary(pa.int32(), pa.string()))
