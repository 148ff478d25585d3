"""The one writer of a run's journal."""

import asyncio
import fcntl
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.events import Event, RunStarted, encode_event
from swarm_tui.domain.fold import advance, fold
from swarm_tui.domain.state import State

# A reader tests the lock to tell a live run from a killed one, and holds it for a moment to do so.
_LOCK_TRIES, _LOCK_PAUSE = 10, 0.02


class JournalError(Exception):
    """The disk did not take an event. What was written before it stands."""


class JournalFile:
    """A journal that this process holds. The lock goes with the process, however that ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._fd = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        except OSError as error:
            raise Refused(f"Cannot write {path}: {error.strerror}; mend that folder's permissions.") from None
        for _ in range(_LOCK_TRIES):
            with suppress(BlockingIOError):
                fcntl.flock(self._fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._size = os.fstat(self._fd).st_size
                return
            time.sleep(_LOCK_PAUSE)
        self.close()
        raise Refused(f"Run {path.parent.name} is live in another process; wait for it, or end it there.")

    def mend(self, sound_bytes: int, ends_with_newline: bool = True) -> None:
        """Drop a line that was torn, or end one that lacks only its newline."""
        os.ftruncate(self._fd, sound_bytes)
        self._size = sound_bytes
        if not ends_with_newline:
            self.write(b"\n")

    def write(self, line: bytes) -> None:
        try:
            rest = memoryview(line)
            while rest:
                rest = rest[os.write(self._fd, rest) :]
        except OSError as error:
            with suppress(OSError):
                self.mend(self._size)
            raise self._error(error) from None
        self._size += len(line)

    async def sync(self) -> None:
        try:
            await asyncio.to_thread(os.fsync, self._fd)
        except OSError as error:
            raise self._error(error) from None

    def close(self) -> None:
        if self._fd >= 0:
            os.close(self._fd)
            self._fd = -1

    def _error(self, error: OSError) -> JournalError:
        return JournalError(f"Cannot write {self.path}: {error.strerror}; make room, then resume the run.")


class Journal:
    """Appends each event to the file and then to the state, so the state never knows more than the disk."""

    def __init__(self, file: JournalFile, state: State) -> None:
        self.file = file
        self.state = state
        self.listeners: list[Callable[[Event], None]] = []

    @classmethod
    def begin(cls, file: JournalFile, start: RunStarted) -> "Journal":
        start = start.model_copy(update={"at": _now()})
        file.write(encode_event(start))
        return cls(file, fold([start]))

    def append(self, event: Event) -> None:
        event = event.model_copy(update={"at": _now()})
        self.file.write(encode_event(event))
        self._tell(event)

    def append_if_possible(self, event: Event) -> None:
        """For the end of a run, which has to be told even when the disk is full."""
        try:
            self.append(event)
        except JournalError:
            self._tell(event.model_copy(update={"at": _now()}))

    async def append_durably(self, event: Event) -> None:
        self.append(event)
        await self.file.sync()

    def _tell(self, event: Event) -> None:
        advance(self.state, event)
        for listener in self.listeners:
            listener(event)


def _now() -> float:
    return round(time.time(), 3)
