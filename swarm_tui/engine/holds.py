"""Holding a run: no new call starts, and the protocol's `ask` simply stays pending."""

import asyncio
from collections.abc import Callable

from swarm_tui.domain.events import Held, HoldCause, Released
from swarm_tui.engine.journal import Journal


class Holds:
    def __init__(self, journal: Journal, attended: bool) -> None:
        self.attended = attended
        """Whether a user is there to continue. If not, a hold ends the run as paused."""
        self.ending: str | None = None
        """Why the run ends as paused, as soon as no call is in flight."""
        self._journal = journal
        self._changed = asyncio.Event()
        journal.listeners.append(lambda _: self.notify())

    @property
    def held(self) -> bool:
        return bool(self._journal.state.hold or self.ending)

    def hold(self, cause: HoldCause, reason: str) -> None:
        if not self.attended:
            self.end(reason)
        elif not self.held:
            self._journal.append(Held(cause=cause, reason=reason))

    def end(self, reason: str) -> None:
        self.ending = self.ending or reason
        self.notify()

    def release(self) -> None:
        self._journal.append(Released())

    def notify(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, condition: Callable[[], object]) -> None:
        """The condition is tested again after every event, and every `notify`."""
        while not condition():
            await self._changed.wait()
