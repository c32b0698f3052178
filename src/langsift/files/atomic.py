"""Writes a file whole or not at all."""

import os
import shutil
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from langsift.errors import InputError, LangsiftError


def check_target(path: str | Path, protect: Iterable[Path] = ()) -> Path:
    """Where `path` leads, if a file can be written there without replacing any of `protect`."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    try:
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: the folder {Path(path).parent} does not exist.")
        if target.exists():
            if not target.is_file():
                raise InputError(f"Cannot write {path}: it is a folder or a device, not a file.")
            if any(other.exists() and target.samefile(other) for other in protect):
                raise InputError(f"Writing {path} would replace the source. Choose another name.")
            if not os.access(target, os.W_OK):
                raise InputError(f"Cannot write {path}: it is read-only.")
        if not os.access(target.parent, os.W_OK | os.X_OK):
            raise InputError(f"Cannot write {path}: its folder is read-only.")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return target


@contextmanager
def writing(name: str | Path) -> Iterator[None]:
    """Explains a failure to write, such as a full disk."""
    try:
        yield
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else "the write failed"
        raise LangsiftError(f"Cannot write {name}: {reason}.") from None


class PendingFile:
    """A hidden file beside `target`, which takes its place on `commit`."""

    def __init__(self, target: Path) -> None:
        self._target = target
        self._draft = target.with_name(f".langsift-{os.urandom(6).hex()}.part")
        # Also runs at exit, for an interrupt that comes before the caller's `finally` is in place.
        self._remove = weakref.finalize(self, self._draft.unlink, missing_ok=True)
        self.file: BinaryIO = self._draft.open("xb")
        with suppress(OSError):  # a first write, or a file system without modes
            shutil.copymode(target, self._draft)

    def sync(self) -> None:
        self.file.flush()
        os.fsync(self.file.fileno())

    def commit(self) -> None:
        self.sync()
        self.file.close()
        self._draft.replace(self._target)

    def discard(self) -> None:
        """Harmless after `commit`."""
        with suppress(OSError):  # flushing what is being thrown away
            self.file.close()
        self._remove()


@contextmanager
def whole_file(path: str | Path, protect: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """A binary file that becomes `path` if the block ends normally, and vanishes if it does not."""
    with writing(path):
        pending = PendingFile(check_target(path, protect))
        try:
            yield pending.file
            pending.commit()
        finally:
            pending.discard()
