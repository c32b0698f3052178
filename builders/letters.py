"""Builds `letters.parquet`: each letter's lower case, its form without accents, and its script.

Shipping the table keeps labels the same under every Python's Unicode version.
"""

import unicodedata

import pyarrow as pa
import pyarrow.parquet as pq

from builders.packages import LOOKUPS

_SCRIPTS = {
    "LATIN": "Latn", "CYRILLIC": "Cyrl", "GREEK": "Grek", "ARABIC": "Arab", "HEBREW": "Hebr",
    "ARMENIAN": "Armn", "GEORGIAN": "Geor", "DEVANAGARI": "Deva", "BENGALI": "Beng", "GURMUKHI": "Guru",
    "GUJARATI": "Gujr", "ORIYA": "Orya", "TAMIL": "Taml", "TELUGU": "Telu", "KANNADA": "Knda",
    "MALAYALAM": "Mlym", "SINHALA": "Sinh", "THAI": "Thai", "LAO": "Laoo", "TIBETAN": "Tibt",
    "MYANMAR": "Mymr", "KHMER": "Khmr", "ETHIOPIC": "Ethi", "THAANA": "Thaa", "CJK": "Hani",
    "IDEOGRAPHIC": "Hani", "HIRAGANA": "Kana", "KATAKANA": "Kana", "KATAKANA-HIRAGANA": "Kana",
    "HANGUL": "Hang", "COMBINING": "",
}  # fmt: skip
_SAME = {"İ": "i", "ς": "σ"}
_STROKED = dict(zip("łøđıħðəё", "lodihdaе", strict=True))  # accents that Unicode does not decompose


def build() -> None:
    rows = []
    for point in range(0x41, 0xFFFF):
        character = chr(point)
        letter = _SAME.get(character) or unicodedata.normalize("NFKC", character).lower()
        if len(letter) != 1 or unicodedata.category(character)[0] not in "LM" or character in "ªºµ":
            continue
        if (
            ord(letter) < 0xFFFF
            and (script := _SCRIPTS.get(unicodedata.name(letter, "?").split()[0])) is not None
        ):
            bare = unicodedata.normalize("NFD", letter)[0] if script in ("Latn", "Grek") else letter
            rows.append((point, ord(letter), ord(_STROKED.get(bare, bare)), script))
    schema = pa.schema(
        {"code_point": pa.int32(), "letter": pa.int32(), "plain": pa.int32(), "script": pa.string()}
    )
    pq.write_table(
        pa.table(list(zip(*rows, strict=True)), schema),
        LOOKUPS / "letters.parquet",
        compression="zstd",
        use_dictionary=["script"],
        column_encoding=dict.fromkeys(schema.names[:3], "DELTA_BINARY_PACKED"),
    )
