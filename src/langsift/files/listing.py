"""Turns a file, folder or glob into the files it stands for."""

import glob
import os
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NoReturn

from langsift.errors import InputError, nearest
from langsift.files.formats import format_of

_HIDDEN = (".", "~$")  # the second starts the name of Excel's lock files
_HIDDEN_FOLDERS = (".", "_")  # Spark works in `_temporary`


def list_files(source: Path) -> list[Path]:
    """In order of name. A name that exists is never taken for a pattern."""
    try:
        if source.is_file():
            return [source]
        if source.is_dir():
            files = _in_folder(source)
        elif source.exists():
            raise InputError(f"{source} is a pipe or a device. Save its contents to a file first.")
        elif glob.escape(str(source)) != str(source):
            matches = map(Path, glob.glob(str(source), recursive=True))  # noqa: PTH207 (Path.glob needs a root)
            files = [path for path in matches if _is_data(path) and not path.is_dir()]
        else:
            siblings = [path.name for path in source.parent.glob("*")]
            raise InputError(f"{source} does not exist.{nearest(source.name, siblings)}")
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or source}: {error.strerror}.") from None
    if not files:
        raise InputError(f"Found no CSV, TSV, Parquet, Excel or JSON Lines file in {source}.")
    return sorted(set(files))


def would_list(source: Path, path: Path) -> bool:
    """Whether `list_files(source)` would include `path`, a resolved one, once it exists."""
    if source.is_file() or not _is_data(path):
        return False
    source = source.resolve()
    if source.is_dir():
        return path.is_relative_to(source) and not any(
            part.startswith(_HIDDEN_FOLDERS) for part in path.relative_to(source).parent.parts
        )
    return _matches(path.parts, source.parts)


def _is_data(path: Path) -> bool:
    return format_of(path) is not None and not path.name.startswith(_HIDDEN)


def _in_folder(folder: Path) -> list[Path]:
    def fail(error: OSError) -> NoReturn:
        raise error

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = [name for name in folders if not name.startswith(_HIDDEN_FOLDERS)]
        files += filter(_is_data, (Path(parent, name) for name in names))
    return files


def _matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    if not parts or not pattern:
        return not parts and not pattern
    if pattern[0] == "**":
        return any(_matches(parts[skip:], pattern[1:]) for skip in range(len(parts) + 1))
    return (parts[0] == pattern[0] or fnmatch(parts[0], pattern[0])) and _matches(parts[1:], pattern[1:])
