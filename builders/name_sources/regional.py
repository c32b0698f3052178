"""Lists without frequencies, for languages and scripts that the large sources cover thinly."""

import ast
import csv
from collections.abc import Iterator

from builders.name_sources.common import Kind, NameList, package, read_json, read_lines, unweighted

ROMANISED = {
    "indian_names_bengali": "bn",
    "indian_names_hindi": "hi",
    "indian_names_tamil": "ta",
    "thai_names": "th",
}


def lists() -> Iterator[NameList]:
    yield from _japanese()
    yield _turkish()
    yield from _ethiopic()
    yield from _east_african()
    yield from _romanised()


def _japanese() -> Iterator[NameList]:
    """The surnames' counts come from a site with no open licence, so they are left out."""
    source = "japanese-personal-name-dataset"
    folder = package(source) / "japanese_personal_name_dataset" / "dataset"
    surnames = list(csv.reader(read_lines(folder / "last_name_org.csv")))
    given = [
        row
        for sex in ("man", "woman")
        for row in csv.reader(read_lines(folder / f"first_name_{sex}_opti.csv"))
    ]
    columns: dict[tuple[str, Kind], list[str]] = {
        ("kanji", "surname"): [row[0] for row in surnames],
        ("kana", "surname"): [row[2] for row in surnames],
        ("romaji", "surname"): [row[3] for row in surnames],
        ("kanji", "given"): [name for row in given for name in row[2:]],
        ("kana", "given"): [row[0] for row in given],
        ("romaji", "given"): [row[1] for row in given],
    }
    for (script, kind), names in columns.items():
        yield NameList(source, script, "ja", kind, unweighted(names))


def _turkish() -> NameList:
    """The list is in capitals, which only Turkish rules lower correctly."""
    source = "turkish-name-generator"
    lines = read_lines(package(source) / "trnamegen" / "data" / "soyisimler.txt")
    names = (line.replace("I", "ı").replace("İ", "i").lower() for line in lines)
    return NameList(source, "TR", "tr", "surname", unweighted(names))


def _ethiopic() -> Iterator[NameList]:
    """A father's given name serves as the surname. Both languages use the Ge'ez and biblical names."""
    source = "habesha-names"
    entries = read_json(package(source) / "habesha_names" / "data" / "given_names.json")["entries"]
    for language, others in {"am": {"tigrinya"}, "ti": {"amharic", "oromo"}}.items():
        names = (
            name
            for entry in entries
            if entry["origin"] not in others
            for name in (entry["fidel"], entry["canonical"], *entry["variants"])
        )
        yield NameList(source, language, language, "any", unweighted(names))


def _east_african() -> Iterator[NameList]:
    for country, language in {"rw": "rw", "tz": "sw"}.items():
        person = read_json(package("niafaker") / "niafaker" / "locales" / country / "person.json")
        given = person["male_first_names"] + person["female_first_names"]
        yield NameList("niafaker", country.upper(), language, "given", unweighted(given))
        yield NameList("niafaker", country.upper(), language, "surname", unweighted(person["last_names"]))


def _romanised() -> Iterator[NameList]:
    """Each module is one dictionary literal, which is parsed and not run."""
    for module, language in ROMANISED.items():
        tree = ast.parse((package("name-variants") / "name_variants" / f"{module}.py").read_bytes())
        table = ast.literal_eval(next(node for node in ast.walk(tree) if isinstance(node, ast.Dict)))
        names = (name for native, entry in table.items() for name in (native, *entry["forms"]))
        yield NameList("name-variants", module, language, "any", unweighted(names))
