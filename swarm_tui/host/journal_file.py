"""The one way to write to a journal's file: under its lock, and in whole lines."""

import asyncio
import fcntl
import os
import time
from contextlib import suppress
from pathlib import Path

from swarm_tui.domain.errors import Refused

# A reader tests the lock to tell a live run from a killed one, and holds it for a moment to do so.
_LOCK_TRIES, _LOCK_PAUSE = 25, 0.02


class JournalError(Exception):
    """The disk did not take an event. What was written before it stands."""


class RunIsLive(Refused):
    """Another process holds the journal."""


def take_lock(descriptor: int) -> bool:
    """Hold a journal until the descriptor is closed. False if another process holds it."""
    for _ in range(_LOCK_TRIES):
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        time.sleep(_LOCK_PAUSE)
    return False


class JournalFile:
    """A journal that this process holds. The lock goes with the process, however that ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._fd = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        except OSError as error:
            raise Refused(f"Cannot write {path}: {error.strerror}; mend that folder's permissions.") from None
        if not take_lock(self._fd):
            self.close()
            raise RunIsLive(
                f"Run {path.parent.name} is live in another process; wait for it, or end it there."
            )
        self.size = os.fstat(self._fd).st_size

    def mend(self, sound_bytes: int, ends_with_newline: bool = True) -> None:
        """Drop a line that was torn, or end one that lacks only its newline."""
        os.ftruncate(self._fd, sound_bytes)
        self.size = sound_bytes
        if not ends_with_newline:
            self.write(b"\n")

    def write(self, line: bytes) -> None:
        try:
            rest = memoryview(line)
            while rest:
                rest = rest[os.write(self._fd, rest) :]
        except OSError as error:
            with suppress(OSError):
                self.mend(self.size)
            raise self._error(error) from None
        self.size += len(line)

    def flush_to_disk(self) -> None:
        try:
            os.fsync(self._fd)
        except OSError as error:
            raise self._error(error) from None

    async def sync(self) -> None:
        await asyncio.to_thread(self.flush_to_disk)

    def close(self) -> None:
        if self._fd >= 0:
            os.close(self._fd)
            self._fd = -1

    def _error(self, error: OSError) -> JournalError:
        return JournalError(f"Cannot write {self.path}: {error.strerror}; make room, then resume the run.")
