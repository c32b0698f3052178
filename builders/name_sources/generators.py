"""The name lists of the three large fake-data libraries."""

import importlib
import json
import pkgutil
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import faker.providers.person

from builders.name_sources.common import Kind, NameList, nationalities, package, read_json, unweighted

# Locales whose names are not in the language that their code starts with.
LANGUAGES = {
    "de_LU": "lb|de|fr|pt",
    "en_HK": "zh",
    "en_KE": "en|sw",
    "en_NP": "ne",
    "en_TH": "th",
    "es_CA": "ca",
    "fr_DZ": "ar",
    "nb_NO": "no",
    "tw_GH": "en",
}

JUNK: dict[tuple[str, str], set[Kind]] = {
    ("faker", "ar_AA"): {"surname"},  # ancient tribes
    ("faker", "en"): {"surname"},  # a sample of rare, mostly German-American, surnames
    ("faker", "en_PK"): {"given", "surname"},  # a dictionary of Arabic baby names
    ("@faker-js/faker", "en"): {"surname"},  # as Faker's
    ("@faker-js/faker", "eo"): {"given", "surname"},  # not a model language
    ("@faker-js/faker", "fr_BE"): {"surname"},  # padded with the `en` list
    ("@faker-js/faker", "ku_kmr_latin"): {"surname"},  # Turkish
    ("mimesis", "da"): {"given"},  # Old Norse
    ("mimesis", "de-ch"): {"given", "surname"},  # every language spoken in Switzerland
    ("mimesis", "sv"): {"given"},  # Old Norse
}

# A middle name is a patronymic in Slavic locales, a family name in Iceland, a given name in Vietnam.
KINDS: dict[str, Kind] = {"first": "given", "last": "surname", "middle": "any"}
FAKER_LIST = re.compile(r"(?:^|_)(first|last|middle)(_romanized|_kana)?_names")

DUMP_PERSONS = """
const { allLocales } = await import(process.argv[1]);
const persons = Object.entries(allLocales).map(([code, locale]) => [code, locale.person ?? {}]);
console.log(JSON.stringify(Object.fromEntries(persons)));
"""


def lists() -> Iterator[NameList]:
    """The libraries copy from each other and between locales; a near copy is given only once."""
    seen: dict[tuple[str, Kind], list[set[str]]] = defaultdict(list)
    for found in (*_faker(), *_faker_js(), *_mimesis()):
        if not found.weights or found.kind in JUNK.get((found.source, found.group), ()):
            continue
        names = set(found.weights)
        earlier = seen[found.language, found.kind]
        if found.counted or all(len(names & other) < 0.9 * len(names | other) for other in earlier):
            earlier.append(names)
            yield found


def _language(locale: str) -> str:
    if locale == "en_IN":
        return nationalities()["Indian"]
    return LANGUAGES.get(locale, re.split("[_-]", locale)[0])


def _faker() -> Iterator[NameList]:
    for locale in sorted(module.name for module in pkgutil.iter_modules(faker.providers.person.__path__)):
        for (variant, kind), weights in _faker_lists(locale).items():
            if locale == "ga_IE":  # the `en_IE` lists, plus Irish names
                english = _faker_lists("en_IE")[variant, kind]
                weights = {name: weight for name, weight in weights.items() if name not in english}
            counted = len(set(weights.values())) > 1
            yield NameList("faker", locale + variant, _language(locale), kind, weights, counted)


def _faker_lists(locale: str) -> dict[tuple[str, Kind], dict[str, float]]:
    """A locale's own lists, not inherited ones, by script variant and kind, with the sexes merged."""
    provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
    merged: dict[tuple[str, Kind], dict[str, float]] = defaultdict(dict)
    for attribute, names in vars(provider).items():
        match = FAKER_LIST.search(attribute)
        if not match or not isinstance(names, list | tuple | Mapping):
            continue
        if locale == "et_EE" and not attribute.endswith("_est"):  # the other lists hold Russian names
            continue
        weights = merged[match[2] or "", KINDS[match[1]]]
        for name, weight in (names if isinstance(names, Mapping) else unweighted(sorted(names))).items():
            weights.setdefault(name, float(weight))
    return dict(merged)


def _faker_js() -> Iterator[NameList]:
    source = "@faker-js/faker"
    entry = (package(source) / "dist" / "index.js").as_uri()
    command = ["node", "--input-type=module", "--eval", DUMP_PERSONS, entry]
    persons = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    for locale, person in sorted(persons.items()):
        for part, kind in KINDS.items():
            yield NameList(source, locale, _language(locale), kind, _all_sexes(person.get(f"{part}_name")))


def _mimesis() -> Iterator[NameList]:
    fields: dict[str, Kind] = {"names": "given", "surnames": "surname"}
    for path in sorted(package("mimesis").glob("mimesis/datasets/*/person.json")):
        locale, person = path.parent.name, read_json(path)
        for field, kind in fields.items():
            yield NameList("mimesis", locale, _language(locale), kind, _all_sexes(person.get(field)))


def _all_sexes(names: Any) -> dict[str, float]:
    if isinstance(names, dict):
        return unweighted(name for of_one_sex in names.values() for name in of_one_sex)
    return unweighted(names or ())
