"""Writes an .xlsx workbook, in which text is always a text cell and so never a formula."""

import io
import math
import tempfile
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from langsift.errors import InputError
from langsift.files.cells import CONFIDENCE_COLUMNS, as_text
from langsift.files.tables import TableWriter

MAX_ROWS = 2**20 - 1  # below the header
MAX_COLUMNS = 2**14
MAX_CELL_CHARACTERS = 2**15 - 1
_EXACT_DIGITS = 15
_INSTEAD = "Write .csv or .parquet instead."


class ExcelWriter(TableWriter):
    """Holds the batches until the end, so that a refusal comes before the slow writing, not after it."""

    def __init__(self, file: BinaryIO, schema: pa.Schema) -> None:
        if len(schema) > MAX_COLUMNS:
            raise InputError(f"An Excel sheet holds at most {MAX_COLUMNS:,} columns. {_INSTEAD}")
        self._file = file
        self._names = schema.names
        self._batches: list[list[pa.Array]] = []
        self._rows = 0

    def write(self, batch: pa.RecordBatch) -> None:
        self._rows += len(batch)
        if self._rows > MAX_ROWS:
            raise InputError(f"An Excel sheet holds at most {MAX_ROWS:,} rows below its header. {_INSTEAD}")
        self._batches.append(list(map(_storable, self._names, batch.columns)))

    def finish(self) -> None:
        packed = io.BytesIO()  # a failed write inside XlsxWriter leaves its archive open, to complain at exit
        with tempfile.TemporaryDirectory() as scratch:
            workbook = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": scratch})
            self._fill(workbook.add_worksheet("labels"), workbook)
            try:
                workbook.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None
            except xlsxwriter.exceptions.FileSizeError:
                raise InputError(f"The labels are too large for an Excel workbook. {_INSTEAD}") from None
        self._file.write(packed.getbuffer())

    def _fill(self, sheet: Any, workbook: Any) -> None:
        bold = workbook.add_format({"bold": True})
        all_digits = workbook.add_format({"num_format": "0"})  # or a 12-digit id shows as 1.2E+11
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, self._rows, len(self._names) - 1)
        for place, name in enumerate(self._names):
            sheet.set_column(place, place, min(max(len(name) + 4, 16), 60))
            _write_text(sheet, 0, place, name, bold)
        rows = (
            row
            for columns in self._batches
            for row in zip(*(column.to_pylist() for column in columns), strict=True)
        )
        for number, row in enumerate(rows, 1):
            for place, value in enumerate(row):
                if value is None:
                    continue
                if isinstance(value, str):
                    _write_text(sheet, number, place, value)
                elif isinstance(value, bool):
                    sheet.write_boolean(number, place, value)
                elif _is_exact(value):
                    sheet.write_number(number, place, value, all_digits if isinstance(value, int) else None)
                else:
                    _write_text(sheet, number, place, str(value))


def _storable(name: str, column: pa.Array) -> pa.Array:
    if name in CONFIDENCE_COLUMNS:
        return pc.round(column.cast(pa.float64()), 3)
    if pa.types.is_integer(column.type) or column.type in (pa.float64(), pa.bool_()):
        return column
    text = as_text(column)
    if (pc.max(pc.utf8_length(text)).as_py() or 0) > MAX_CELL_CHARACTERS:
        raise InputError(
            f'"{name}" has a value longer than the {MAX_CELL_CHARACTERS:,} characters of an Excel cell. '
            + _INSTEAD
        )
    return text


def _is_exact(number: float) -> bool:
    """Whether Excel, which keeps 15 digits, would hold this number unchanged."""
    if isinstance(number, int):
        return bool(abs(number) < 10**_EXACT_DIGITS)
    return math.isfinite(number) and float(f"{number:.{_EXACT_DIGITS}g}") == number


def _write_text(sheet: Any, row: int, place: int, text: str, style: Any = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such text for its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, place, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, place, text, style)
