"""Builds language_names.csv and language_matches.csv in lookups/, from CLDR."""

from collections.abc import Iterator

from babel import Locale, localedata

from builders.cldr import (
    MODEL_LANGUAGES,
    NAMING_LANGUAGES,
    read_rows,
    supplemental,
    unambiguous,
    write_lookup,
)
from builders.packages import DATA

# What exports hold for "no answer". Some are also a language's code: `na` Nauru, `nan` Hokkien.
PLACEHOLDERS = {"na", "nan", "nil", "none", "null", "und", "mul", "mis", "zxx", "other", "unknown"}
# Regional forms that people name, such as "Canadian French" or "Portuguese (Brazil)".
NAMED_FORMS = (
    *("de_AT", "de_CH", "de_DE", "en_AU", "en_CA", "en_GB", "en_IE", "en_IN", "en_NZ", "en_US"),
    *("es_419", "es_AR", "es_ES", "es_MX", "es_US", "fr_BE", "fr_CA", "fr_CH", "fr_FR", "it_CH"),
    *("it_IT", "nl_BE", "nl_NL", "pt_BR", "pt_PT", "zh_Hans", "zh_Hant"),
)


def build() -> None:
    """Write both tables."""
    write_lookup("language_names.csv", ("name", "locale"), _language_names())
    write_lookup("language_matches.csv", ("language", "reads", "distance"), _language_matches())


def _language_names() -> list[tuple[str, str]]:
    aliases = [
        (name, row["locale"])
        for row in read_rows(DATA / "language_aliases.csv")
        for name in row["names"].split("|")
    ]
    locales = _locales(dict(aliases))
    codes = [(code, locale) for code, locale in locales.items() if "_" not in code]
    for code, alias in supplemental("aliases")["metadata"]["alias"]["languageAlias"].items():
        if alias["_reason"] in ("overlong", "bibliographic") and alias["_replacement"] in locales:
            codes.append((code, locales[alias["_replacement"]]))

    def named_in(language: str, tags: list[str]) -> Iterator[tuple[str, str]]:
        if not localedata.exists(language):
            return
        speaker = Locale.parse(language)
        for tag in tags:
            if tag in speaker.languages:
                yield speaker.languages[tag], locales[tag]

    tags = list(locales)
    native = [pair for tag in tags for pair in named_in(tag.split("_")[0], [tag])]
    forms = [
        (name, locales[tag])
        for tag in NAMED_FORMS
        for language in ("en", tag.split("_")[0])
        if (name := Locale.parse(tag).get_display_name(language))
    ]
    foreign = [pair for language in NAMING_LANGUAGES for pair in named_in(language, tags)]
    names = unambiguous(aliases, codes, named_in("en", tags), native, forms, foreign)
    return sorted(
        (name, locale)
        for name, locale in names.items()
        if name not in PLACEHOLDERS and (len(name) > 1 or not name.isascii())
    )


def _locales(aliases: dict[str, str]) -> dict[str, str]:
    """Map the CLDR tags worth recognising to the locale in which to write to their speakers."""
    known = Locale("en").languages
    tags = {tag for tag in known if len(tag) == 2} | MODEL_LANGUAGES | set(NAMED_FORMS)
    tags |= {name for name in aliases if name in known}
    return {tag: aliases.get(tag, tag.replace("_", "-")) for tag in sorted(tags)}


def _language_matches() -> list[tuple[str, str, int]]:
    """Return CLDR's distances between model languages, a two-way match giving two rows."""
    distances = {}
    for match in supplemental("languageMatching")["languageMatching"]["written-new"]["languageMatch"]:
        desired, supported = match["_desired"], match["_supported"]
        if {desired, supported} <= MODEL_LANGUAGES:
            # In CLDR the first rule that fits wins.
            distances.setdefault((desired, supported), int(match["_distance"]))
            if not match.get("_oneway"):
                distances.setdefault((supported, desired), int(match["_distance"]))
    return [(language, reads, distance) for (language, reads), distance in sorted(distances.items())]
