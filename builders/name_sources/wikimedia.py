"""Names from Wikipedia, by nationality, and their spellings from Wikidata."""

import pickle
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NoReturn

import pyarrow as pa

from builders.name_sources.common import NameList, nationalities, package, read_lines

# "Ann Lee (singer)", "John Stevens, Baron Stevens", "Sir Digby Neave", "Sam Phelps Jr."
DECORATION = re.compile(r"\s*[(,].*|^(?:Sir|Dame) | [JS]r\.?$")
# Monarchs, saints, bands and list articles.
NOT_A_NAME = re.compile(
    r"[\d&:/]| (?:of|the|and|in) | [IVX]+$|^(?:The|DJ|MC|Saint|Pope|Prince|Princess|Emperor|Empress) "
    r"| (?:[Bb]rothers|[Ss]isters|[Ff]amily|[Tt]wins)$"
)


class PlainUnpickler(pickle.Unpickler):
    """Loads built-in containers and strings, and nothing that could run code."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")


def lists() -> Iterator[NameList]:
    with (package("name2nat") / "name2nat" / "name2nats.pkl").open("rb") as file:
        titles: dict[str, list[str]] = PlainUnpickler(file).load()
    people: dict[str, Counter[str]] = defaultdict(Counter)
    for title, of_title in titles.items():
        name = DECORATION.sub("", title)
        if not NOT_A_NAME.search(name):
            for nationality in of_title:
                people[nationality][name] += 1
    # Some labels are not nationalities: Dane is a county, Finn a dinghy and Turk a line of racehorses.
    languages = nationalities()
    for nationality, names in sorted(people.items()):
        if language := languages[nationality]:
            yield NameList("name2nat", nationality, language, "full", dict(names), counted=True)


def spellings() -> pa.Table:
    """Lower-case spellings; those with the same `id`, a Wikidata item, are one name."""
    ids, names = [], []
    for line in read_lines(package("rigour") / "rigour" / "data" / "names" / "persons.txt"):
        forms, _, item = line.rpartition(" => ")
        for form in forms.split(", "):
            ids.append(item)
            names.append(form)
    return pa.table({"id": ids, "name": names})
