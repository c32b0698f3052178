"""The name corpora, read from the packages that builders/data/name_sources.csv pins and credits."""

import re

import pyarrow as pa

from builders.name_sources import generators, regional, registers, wikimedia
from builders.name_sources.common import NameList
from builders.name_sources.wikimedia import spellings

__all__ = ["records", "spellings"]

# Leftovers of the pages that lists were copied from: "Domokos (name)", "Sodre ?", "Mia+3".
ANNOTATED = re.compile(r"[\d(),/?_]")


def records() -> pa.Table:
    """One row per name per list, where a list is a `source`, `group` and `kind`.

    `language` holds candidates joined with `|` where a list mixes languages. `weight` is on the
    list's own scale: people, shares or percentages. It is a frequency if `counted`, else 1. If
    `estimated`, the source gives only ranks and the frequency is derived from the rank.
    """
    readers = (generators, wikimedia, registers, regional)
    return pa.concat_tables(_table(found) for reader in readers for found in reader.lists())


def _table(found: NameList) -> pa.Table:
    cleaned = {name.strip().strip(","): weight for name, weight in found.weights.items() if weight > 0}
    rows = sorted(row for row in cleaned.items() if row[0] and not ANNOTATED.search(row[0]))
    return pa.table(
        {
            "source": pa.repeat(found.source, len(rows)),
            "group": pa.repeat(found.group, len(rows)),
            "language": pa.repeat(found.language, len(rows)),
            "kind": pa.repeat(found.kind, len(rows)),
            "name": pa.array([name for name, _ in rows], pa.string()),
            "weight": pa.array([weight for _, weight in rows], pa.float64()),
            "counted": pa.repeat(found.counted, len(rows)),
            "estimated": pa.repeat(found.estimated, len(rows)),
        }
    )
