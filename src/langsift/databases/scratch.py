"""A private temporary folder, which the next run removes if this one is killed."""

import shutil
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = "langsift-staging-"


class Scratch:
    def __init__(self) -> None:
        root = Path(tempfile.gettempdir())
        for folder in root.glob(f"{_PREFIX}*[0-9a-f]"):
            with suppress(OSError):  # its run is alive, or another user's
                _remove(folder, _locked(folder))
        self.path = root / f"{_PREFIX}{uuid.uuid4().hex}"
        self._lock = _locked(self.path)  # first, so that no sweep finds the folder unlocked
        self.path.mkdir(mode=0o700)

    def remove(self) -> None:
        _remove(self.path, self._lock)


def _locked(folder: Path) -> FileLock:
    lock = FileLock(folder.with_suffix(".lock"), blocking=False, thread_local=False)
    lock.acquire()
    return lock


def _remove(folder: Path, lock: FileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
