"""What the audit and the evaluation need to know of a batch beyond its labels, worked out when asked for."""

from collections.abc import Mapping
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langsift.arrays import Flags, Ints, as_text, coded, distinct, numbers, offsets_of
from langsift.model.evidence import CHUNK_ROWS, Evidence
from langsift.model.lookups import ids_of
from langsift.model.scoring import Scored
from langsift.model.words import Words
from langsift.parsing.tags import base
from langsift.parsing.text import GAP, fenced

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
        self._columns = columns
        self.evidence = evidence
        self._scored = scored
        self._labels = labels

    @cached_property
    def country(self) -> pa.DictionaryArray:
        country = self.evidence.situations.country.take(self.evidence.situation)
        return coded(country, self._engine.lookups.places, country > 0)

    @cached_property
    def truth(self) -> pa.DictionaryArray:
        """The base language in the truth column."""
        locales: dict[str, int] = {}
        ids = self._engine.finder.locale_ids(as_text(self._columns["truth"], "truth"), locales)
        languages = ids_of([*self._engine.lookups.languages, *map(base, locales)])
        codes = np.array([*(languages[base(locale)] for locale in locales), 0])
        return coded(codes[ids], list(languages), ~self._engine.is_unset(locales)[ids])

    @cached_property
    def unreadable_truths(self) -> int:
        """Cells of the truth column that hold something, but no language."""
        cells = pc.utf8_trim_whitespace(as_text(self._columns["truth"], "truth"))
        return int(
            np.count_nonzero(
                (self._engine.finder.locale_ids(cells, {}) < 0) & (numbers(pc.binary_length(cells)) > 0)
            )
        )

    @cached_property
    def language_without_names(self) -> pa.DictionaryArray:
        """The label that `--ignore name` would give."""
        if not self._engine.uses_names:
            return self._labels["language"]
        return self._engine.finish(self.evidence, self._engine.scorer.without_names(self.evidence))[
            "language"
        ]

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
        if self.evidence.hosts is None:
            return self._nulls()
        return self._engine.domains.registered(self.evidence.hosts)

    @cached_property
    def domain_is_listed(self) -> Flags:
        """Whether providers.csv, or the fitted model, knows the address's domain."""
        hosts = self.evidence.hosts
        return np.zeros(len(self._labels), bool) if hosts is None else hosts.is_provider.take(hosts.row_host)

    @cached_property
    def given_name(self) -> pa.DictionaryArray:
        """Capitalised. From a full name, only a word that the lookups know mainly as a given name."""
        if not self.evidence.words or not self._columns.keys() & {"first_name", "name"}:
            return self._nulls()
        chosen = [(words, self._given_words(words)) for words in self.evidence.words]
        rows = np.concatenate(
            [words.row[at] + number * CHUNK_ROWS for number, (words, at) in enumerate(chosen)]
        )
        codes, keys = distinct(pa.array(np.concatenate([words.key[at] for words, at in chosen])))
        # Codes count up in order of first appearance, which is where each name is spelt out, once.
        is_first = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
        firsts = np.split(is_first, offsets_of(np.array([len(at) for _, at in chosen]))[1:-1])
        texts = (
            fenced(words.letters, words.start[at[first]], words.end[at[first]])[0][1:]
            for (words, at), first in zip(chosen, firsts, strict=True)
        )
        names = pc.split_pattern(
            pa.array([b"".join(map(bytes, texts)).decode("utf-16-le")]), chr(GAP)
        ).flatten()
        names = pc.replace_substring_regex(names[: len(keys)], "σ$", "ς")
        by_row = np.full(len(self._labels), -1)
        by_row[rows] = codes
        # Georgian has capitals in Unicode, but names are not written with them.
        names = pc.if_else(
            pc.match_substring_regex(names, r"^\p{Georgian}"), names, pc.utf8_capitalize(names)
        )
        return coded(np.maximum(by_row, 0), names, by_row >= 0)

    def _given_words(self, words: Words) -> Ints:
        share = self._engine.names.given_share.take(words.id)
        if "first_name" in self._columns:  # people do type their surname there
            fits = (words.id < 0) | (share > 1 - _MAINLY)
        else:
            fits = (words.id >= 0) & (share >= _MAINLY)
        at = np.flatnonzero(fits & (words.start < words.first_cell_end.take(words.row)) & ~words.in_mailbox)
        firsts: Ints = at[np.diff(words.row[at], prepend=-1) > 0]
        return firsts

    def _nulls(self) -> pa.DictionaryArray:
        return pa.nulls(len(self._labels), pa.dictionary(pa.int32(), pa.string()))
