"""Temporary folders for copies of the user's project. One that a killed run left is removed by the next."""

import fcntl
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

PREFIX = "swarm-tui-scratch-"
_HELD = "held"


class Scratch:
    """It is locked until it is removed. The lock goes with the process, however that ends."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
        self._lock = os.open(self.path, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        (self.path / _HELD).touch()
        self.made_at = (self.path / _HELD).stat().st_mtime_ns
        """By the file system's own clock."""

    def remove(self) -> None:
        _remove(self.path)
        os.close(self._lock)


def remove_leftovers() -> None:
    for mark in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/{_HELD}"):
        with suppress(OSError):
            lock = os.open(mark.parent, os.O_RDONLY | os.O_NOFOLLOW)
            try:
                if os.fstat(lock).st_uid == os.getuid():
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _remove(mark.parent)
            finally:
                os.close(lock)


def _remove(scratch: Path) -> None:
    for folder, folders, _ in os.walk(scratch):
        for path in (Path(folder, name) for name in folders):
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700)  # an overlay and some build tools leave folders locked
    shutil.rmtree(scratch, ignore_errors=True)
