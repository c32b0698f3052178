"""Reads and writes Parquet. Columns keep their types."""

import base64
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from langsift.errors import InputError
from langsift.files.tables import FileTable, TableWriter


class ParquetTable(FileTable):
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as file:
            self.schema = file.schema_arrow
            self._rows: int = file.metadata.num_rows

    def estimate_rows(self) -> int:
        return self._rows

    def batches(self, positions: Sequence[int], batch_rows: int) -> Iterator[pa.RecordBatch]:
        names = [self.schema.field(position).name for position in positions]
        with self._open() as file:
            for batch in file.iter_batches(batch_rows, columns=names, use_threads=False):
                yield batch.select(names)

    @contextmanager
    def _open(self) -> Iterator[pq.ParquetFile]:
        try:
            # Read through a small buffer, so that memory does not grow with the size of a row group.
            with (
                pa.OSFile(str(self.path)) as raw,
                pq.ParquetFile(
                    raw, pre_buffer=False, buffer_size=2**20, page_checksum_verification=True
                ) as file,
            ):
                yield file
        except MemoryError:
            raise
        except (pa.ArrowException, OSError, UnicodeDecodeError):
            raise InputError(f"{self.path} is cut short or damaged, and cannot be read as Parquet.") from None


class ParquetWriter(TableWriter):
    def __init__(self, file: BinaryIO, schema: pa.Schema) -> None:
        encoded = [field.name for field in schema if pa.types.is_dictionary(field.type)]
        self._writer = pq.ParquetWriter(
            file, schema, use_dictionary=encoded, write_statistics=False, store_schema=False
        )
        # Readers restore Arrow types from this entry. Ours says that the labels are plain strings.
        plain = pa.schema(
            field.with_type(field.type.value_type) if field.name in encoded else field for field in schema
        )
        self._writer.add_key_value_metadata({"ARROW:schema": base64.b64encode(plain.serialize())})

    def write(self, batch: pa.RecordBatch) -> None:
        self._writer.write_batch(batch)

    def finish(self) -> None:
        self._writer.close()

    def abandon(self) -> None:
        try:
            self._writer.close()
        except (OSError, pa.ArrowException):
            self._writer.is_open = False  # or it tries again when it is collected
