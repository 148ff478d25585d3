"""A live run's journal: its file, and the state that follows from it."""

import time
from collections.abc import Callable

from swarm_tui.domain.events import Event, RunStarted, encode_event
from swarm_tui.domain.fold import advance, fold
from swarm_tui.domain.journal_lines import LineEncoder
from swarm_tui.domain.state import State
from swarm_tui.host.journal_file import JournalError, JournalFile


class Journal:
    """Appends each event to the file and then to the state, so the state never knows more than the disk."""

    def __init__(self, file: JournalFile, state: State) -> None:
        self.file = file
        self.state = state
        self.listeners: list[Callable[[Event], None]] = []
        self._encoder: LineEncoder | None = None
        self._ahead_of_file = False

    @classmethod
    def begin(cls, file: JournalFile, start: RunStarted) -> "Journal":
        start = start.model_copy(update={"at": _now()})
        journal = cls(file, fold([start]))
        journal._encoder = LineEncoder()
        journal._write(start)
        return journal

    def append(self, event: Event) -> None:
        event = event.model_copy(update={"at": _now()})
        self._write(event)
        self._tell(event)

    def append_if_possible(self, event: Event) -> None:
        """For the end of a run, which has to be told even when the disk is full."""
        try:
            self.append(event)
        except JournalError:
            self._tell(event.model_copy(update={"at": _now()}))
            self._ahead_of_file = True

    async def append_durably(self, event: Event) -> None:
        self.append(event)
        await self.file.sync()

    def _write(self, event: Event) -> None:
        if self._ahead_of_file:  # the state's events no longer tell where in the file a text is
            self.file.write(encode_event(event))
            return
        # If the write fails, the encoder knows of a line that the file lacks, so it is not kept.
        encoder, self._encoder = self._encoder or LineEncoder(self.state.events), None
        self.file.write(encoder.encode(event, self.file.size))
        self._encoder = encoder

    def _tell(self, event: Event) -> None:
        advance(self.state, event)
        for listener in self.listeners:
            listener(event)


def _now() -> float:
    return round(time.time(), 3)
