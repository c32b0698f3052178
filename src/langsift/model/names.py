"""How likely each word of a name is in each language.

A word's likelihood is its share of the language's known names, plus the share left for unseen names
times its probability under the language's character model.
"""

import threading
from copy import copy
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from langsift.arrays import Floats, Ints, numbers, offsets_of, spans
from langsift.model.lookups import Lookups
from langsift.model.mixes import normalised
from langsift.model.weights import Weights
from langsift.model.words import WordFinder, Words
from langsift.parsing.text import Hashes, KeyIndex, Keys, Letters, fenced

COST_UNIT = 0.125  # the lookups hold -log(probability) in these steps, one byte each
GRAM_ORDER = 4
_ANYBODY = np.float32(0.3)  # the share of any language's names that could as well be anybody's
_MOST_WITNESSES = 5.0  # keeps the sum of scores within what float32 can exponentiate


@dataclass(frozen=True)
class LearntNames:
    """A company's own names: its customers by word and name column, sorted by the word's key."""

    keys: Keys
    columns: Ints
    counts: Floats
    totals: Floats  # for each column, all words of its customers, the unlisted rare ones included


class Spelling:
    """The character models."""

    def __init__(self, keys: Keys, costs: Ints) -> None:
        self._grams = KeyIndex(keys)
        self._costs = np.vstack([costs, np.zeros_like(costs[:1])])  # position -1, an unknown letter, is free

    def log_probabilities(self, letters: Letters, starts: Ints, ends: Ints) -> Floats:
        """For each stretch and language. Each letter is judged by the longest n-gram that ends in it."""
        order = np.argsort((starts - ends).astype(np.int16), kind="stable")  # longest first
        text, gaps = fenced(letters, starts[order], ends[order])
        hashes = Hashes(text)
        # Position k of every word that is long enough, for k = 1, 2, …: always the first so many words.
        reach = np.cumsum(np.bincount(np.diff(gaps))[::-1])[::-1][1:]
        step = np.repeat(np.arange(1, len(reach) + 1), reach)
        gram_ends = gaps.take(spans(np.zeros_like(reach), reach)) + step + 1
        gram_starts = gram_ends - np.minimum(step + 1, GRAM_ORDER)
        grams = self._grams.find(hashes.keys(gram_starts, gram_ends))
        missing = np.flatnonzero(grams < 0)
        for _ in range(GRAM_ORDER - 1):
            gram_starts[missing] = shorter = np.minimum(gram_starts[missing] + 1, gram_ends[missing])
            grams[missing] = found = self._grams.find(hashes.keys(shorter, gram_ends[missing]))
            missing = missing[found < 0]

        costs = np.zeros((len(order), self._costs.shape[1]), np.uint16)
        for first, count in zip(offsets_of(reach), reach, strict=False):
            costs[:count] += self._costs.take(grams[first : first + count], axis=0)
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        scores: Floats = costs.take(places, axis=0).astype(np.float32)
        scores *= -COST_UNIT
        return scores


class NameModel:
    _learnt_index: KeyIndex
    _learnt_scores: Floats
    _shipped_scores: Floats

    def __init__(self, lookups: Lookups) -> None:
        self._width = len(lookups.name_columns)
        self._language_count = len(lookups.languages)
        self._varieties = lookups.varieties
        words = lookups.tables.parquet("name_words.parquet", ["key", "given", "common", "languages", "costs"])
        keys: Keys = numbers(words["key"])
        self.given_share: Floats = numbers(words["given"]) / np.float32(255)
        self._counts = numbers(words["languages"].chunk(0).value_lengths())
        self._firsts = offsets_of(self._counts)
        self._languages = numbers(words["languages"].chunk(0).flatten())
        self._costs = numbers(words["costs"].chunk(0).flatten())
        self._everyone = np.zeros(self._width, np.float32)
        self._everyone[: self._language_count] = normalised(np.sqrt(lookups.world + 1e-4))
        self.finder = WordFinder(lookups, KeyIndex(keys), keys[numbers(words["common"])])

        grams = lookups.tables.parquet("name_grams.parquet")
        costs = np.frombuffer(grams["costs"].chunk(0).buffers()[1], np.uint8, len(grams) * self._width)
        self._spelling = Spelling(numbers(grams["key"]), costs.reshape(-1, self._width))

        self._learnt: LearntNames | None = None
        self._forget()

    def taught(self, learnt: LearntNames, trust: float) -> "NameModel":
        """A model that adds a company's names, with the shipped ones counting for `trust` words a language."""
        model = copy(self)
        model._learnt = learnt
        model._learnt_index = KeyIndex(learnt.keys)
        listed = np.bincount(learnt.columns, learnt.counts, self._width)
        model._learnt_scores = np.log(learnt.counts / (learnt.totals + trust)[learnt.columns])
        model._shipped_scores = np.log(1 - listed / (learnt.totals + trust)).astype(np.float32)
        model._forget()
        return model

    def _forget(self) -> None:
        """Known words are scored when first met, so start-up is quick and memory follows the names in use."""
        self._slots = np.full(len(self.given_share), -1, np.int32)
        self._remembered = np.empty((len(self._slots), self._width), np.float32)
        self._used = 0
        self._lock = threading.Lock()

    def summed_scores(self, words: Words, weights: Weights) -> Floats:
        """A row for each customer: the weighted sum of their words' scores."""
        strength = self.strengths(words, weights)
        known, unseen = np.flatnonzero(words.id >= 0), np.flatnonzero(words.id < 0)
        total = word_sums(words, known, strength, self._slots_of(words, known), self._remembered)
        total += word_sums(words, unseen, strength, np.arange(len(unseen)), self.scores(words, unseen))
        return total

    def likelihoods(self, sums: Floats, countries: Ints) -> Floats:
        """From summed scores to a column for each language, in its variety where a row's country has one."""
        for country, language, variety, _ in self._varieties:
            rows = np.flatnonzero(countries == country)
            sums[rows, language] = sums[rows, variety]
        likelihoods: Floats = np.exp(sums, out=sums)[:, : self._language_count]
        return likelihoods

    def strengths(self, words: Words, weights: Weights) -> Floats:
        """Each word's exponent: by what kind of word it is, damped by how many the row has."""
        known = words.id >= 0
        in_name = weights.surname + (weights.given_name - weights.surname) * self.given_share.take(words.id)
        by_kind = [
            weights.unseen_name,
            0,
            weights.unseen_mailbox,
            weights.mailbox,
            0,
            0,
            weights.unseen_part,
            weights.mailbox_part,
        ]
        kind = known + 2 * words.in_mailbox + 4 * (words.is_part & words.in_mailbox)
        strength = np.where(kind == 1, in_name, np.array(by_kind, np.float32).take(kind))
        total = np.maximum(np.bincount(words.row, strength, words.rows), 1)
        damping = np.minimum(total**-weights.damping, _MOST_WITNESSES / total).astype(np.float32)
        strengths: Floats = strength * damping.take(words.row)
        return strengths

    def scores(self, words: Words, which: Ints) -> Floats:
        """The log-likelihood of each of those words in each language, up to a constant for each word."""
        scores = self._spelling.log_probabilities(words.letters, words.start[which], words.end[which])
        ids = words.id[which]
        if len(known := np.flatnonzero(ids >= 0)):
            counts = self._counts[ids[known]]
            entries = spans(self._firsts[ids[known]], counts)
            cells = np.repeat(known, counts), self._languages[entries]
            scores[cells] = np.logaddexp(scores[cells], self._costs[entries] * np.float32(-COST_UNIT))
        if self._learnt:
            scores += self._shipped_scores
            firsts = self._learnt_index.find(words.key[which])
            hits = np.flatnonzero(firsts >= 0)
            counts = np.searchsorted(self._learnt.keys, words.key[which[hits]], side="right") - firsts[hits]
            entries = spans(firsts[hits], counts)
            cells = np.repeat(hits, counts), self._learnt.columns[entries]
            scores[cells] = np.logaddexp(scores[cells], self._learnt_scores[entries])
        scores -= np.take_along_axis(scores, scores.argmax(axis=1)[:, None], axis=1)
        likelihoods = np.exp(np.maximum(scores, -20, out=scores), out=scores)
        likelihoods += _ANYBODY * np.einsum("wl,l->w", likelihoods, self._everyone)[:, None]
        return np.log(likelihoods, out=likelihoods)

    def _slots_of(self, words: Words, known: Ints) -> Ints:
        ids = words.id[known]
        if (self._slots.take(ids) < 0).any():
            with self._lock:
                missing = known[self._slots.take(ids) < 0]
                new, firsts = np.unique(words.id[missing], return_index=True)
                slots = np.arange(self._used, self._used + len(new))
                self._remembered[slots] = self.scores(words, missing[firsts])
                self._slots[new] = slots
                self._used += len(new)
        return self._slots.take(ids)


def word_sums(words: Words, which: Ints, strengths: Floats, slots: Ints, scores: Floats) -> Floats:
    bounds = offsets_of(np.bincount(words.row[which], minlength=words.rows))
    return np.asarray(csr_array((strengths[which], slots, bounds), shape=(words.rows, len(scores))) @ scores)
