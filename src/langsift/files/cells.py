"""Arrow columns as the text of cells."""

import json

import pyarrow as pa
import pyarrow.compute as pc

from langsift.arrays import texts

CONFIDENCE_COLUMNS = ("confidence", "runner_up_confidence")

# Spreadsheets run text that starts with one of = + - @, a tab or a return. A negative number is
# left alone: after the minus there must be something that no number holds.
_FORMULA = r"^([\t\r]|\s*[=+@]|\s*-[0-9.,]*[^0-9.,])"


def escape_formulas(column: pa.Array) -> pa.Array:
    """Text with an apostrophe before each value that a spreadsheet would run as a formula."""
    return pc.replace_substring_regex(as_text(column), _FORMULA, r"'\1", max_replacements=1)


def as_text(column: pa.Array) -> pa.Array:
    """Any column as plain strings. Bytes are written in hex, and nested values as JSON."""
    if pa.types.is_dictionary(column.type):
        return as_text(column.dictionary).take(column.indices)
    if not (pa.types.is_fixed_size_binary(column.type) or isinstance(column.type, pa.BaseExtensionType)):
        try:
            return column.cast(pa.string())
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            pass
    return texts([None if value is None else _spell(value) for value in column.to_pylist()])


def _spell(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_spell)
    return value.hex() if isinstance(value, bytes) else str(value)
