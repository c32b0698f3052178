"""Each language's names, countries and domains under one labelling, cut to what a page can hold."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from langsift.audit.audit import Audit
from langsift.audit.names import Name
from langsift.audit.privacy import FLOOR, coarse
from langsift.audit.suspects import Group
from langsift.audit.tally import Counts, pack, ranks, sums, unpack

_COUNTRIES = 24  # listed for each language, besides its suspect ones
_NAMES_PER_COUNTRY = 40
# Over all languages. These two bound the page's size, whatever the table holds.
_MOST_COUNTRY_NAMES, _MOST_CELLS = 5_000, 60_000


@dataclass(frozen=True)
class Country:
    code: str
    customers: int
    named: int  # those with a given name


@dataclass(frozen=True)
class Profile:
    """Every count that goes with a name or a domain is `coarse`."""

    customers: int
    named: int
    countries: list[Country]
    names: list[Name]
    homes: dict[str, dict[str, int]]  # by name, then listed country; "" stands for all the others
    domains: list[tuple[str, int]]

    def names_in(self, country: str) -> list[str]:
        found = [(-homes[country], name) for name, homes in self.homes.items() if country in homes]
        return [name for _, name in sorted(found)]


def profiles(
    audit: Audit,
    labelling: str,
    groups: Iterable[Group],
    suspect: Collection[tuple[str, str]],
    domains: dict[str, list[tuple[str, int]]],
) -> dict[str, Profile]:
    """By language, largest first. `suspect` holds (language, country) pairs."""
    customers: dict[str, Counter[str]] = defaultdict(Counter)
    for group in groups:
        if language := getattr(group, labelling):
            customers[language][group.country] += group.customers
    listed = {language: _listed(language, counts, suspect) for language, counts in customers.items()}

    codes, places = audit.languages.values, audit.lookups.place_ids
    is_listed = np.zeros((len(codes), len(places)), bool)
    for language, countries in listed.items():
        is_listed[codes.index(language), [places[country] for country in countries]] = True
    counts, ids, place = audit.names_by(labelling)
    named = sums(ids * len(places) + place, counts.rows, is_listed.size).reshape(is_listed.shape)
    counts = counts.by(pack(ids, place * is_listed[ids, place]))  # the unlisted join the unknown
    counts = counts.where((counts.rows >= FLOOR) & (unpack(counts.cell, 2)[0] > 0))

    names = audit.leading_names(labelling, FLOOR, _commonest_by_country(counts))
    homes = _homes(counts, names, codes, audit.lookups.places)
    found = {}
    for language in sorted(customers, key=lambda language: (-customers[language].total(), language)):
        at = codes.index(language)
        countries_of = [
            Country(code, customers[language][code], int(named[at, places[code]]))
            for code in listed[language]
        ]
        found[language] = Profile(
            customers[language].total(),
            int(audit.named[labelling][at]),
            countries_of,
            names.get(language, []),
            homes.get(language, {}),
            domains.get(language, []),
        )
    return found


def _listed(language: str, counts: Counter[str], suspect: Collection[tuple[str, str]]) -> list[str]:
    ranked = sorted(filter(None, counts), key=lambda country: (-counts[country], country))
    return [
        country
        for rank, country in enumerate(ranked)
        if counts[country] >= FLOOR and (rank < _COUNTRIES or (language, country) in suspect)
    ]


def _commonest_by_country(counts: Counts) -> set[tuple[int, str]]:
    """The names that come to the fore when other countries are taken out, as (language id, name)."""
    alphabet = counts.alphabetical()
    rank = ranks(counts.cell, -counts.rows, alphabet)
    overall = ranks(np.zeros_like(rank), rank, -counts.rows, alphabet, counts.cell)
    kept = counts.where((rank < _NAMES_PER_COUNTRY) & (overall < _MOST_COUNTRY_NAMES))
    return {(language, name) for name, language, _, _ in kept.entries(2)}


def _homes(
    counts: Counts, names: dict[str, list[Name]], codes: list[str | None], places: list[str]
) -> dict[str, dict[str, dict[str, int]]]:
    """By language, name and country."""
    pairs = [(codes.index(language), name.given_name) for language in names for name in names[language]]
    counts = counts.where(counts.among(pairs, unpack(counts.cell, 2)[0]))
    largest = ranks(np.zeros(len(counts), np.intp), -counts.rows, counts.alphabetical(), counts.cell)
    homes: dict[str, dict[str, dict[str, int]]] = {
        language: {name.given_name: {} for name in names[language]} for language in names
    }
    for name, language, place, rows in sorted(counts.where(largest < _MOST_CELLS).entries(2)):
        homes[str(codes[language])][name][places[place]] = coarse(rows)
    return homes
