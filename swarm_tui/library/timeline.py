"""A saved run at any of its moments, and as it grows in another process."""

import asyncio
from collections.abc import AsyncIterator
from copy import copy
from dataclasses import dataclass
from pathlib import Path

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.events import Event, GateReached
from swarm_tui.domain.fold import advance
from swarm_tui.domain.state import State
from swarm_tui.library.locks import is_live
from swarm_tui.library.reading import Reading, untold_ending

# Their number is fixed and their spacing grows, so that memory stays linear in the journal's length.
_MOST_SNAPSHOTS = 24
_CLOSEST_SPACING = 256
_FOLLOW_SECONDS = 0.1


@dataclass(frozen=True)
class Gate:
    index: int
    """Of the event at which the run reached it."""
    name: str
    """What `fork --at` takes."""
    title: str
    after: int | None
    """The round, tick or phase that it closes, if it closes one."""


class Timeline:
    """A moment is the index of an event, from 0 to `last`. Raises Refused if none can be read."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.gates: list[Gate] = []
        self.live = False
        """Another process held the run at the last `catch_up`."""
        self._reading = Reading.begin(folder)
        self._snapshots = [_copied(self._reading.state, [])]
        self._spacing = _CLOSEST_SPACING
        self.latest = self._reading.state
        """The state at `last`, in which a killed run has ended. Read it anew after each `catch_up`."""
        self.catch_up()

    @property
    def events(self) -> list[Event]:
        return self._reading.state.events

    @property
    def last(self) -> int:
        return len(self.events) - 1

    @property
    def damage(self) -> str | None:
        """Why the timeline ends before the journal does."""
        return self._reading.damage

    def state_at(self, index: int) -> State:
        """The state once that event has happened. An index beyond either end stands for that end."""
        if index >= self.last:
            return self.latest
        nearest = max(index, 0) // self._spacing
        folded = nearest * self._spacing + 1
        state = _copied(self._snapshots[nearest], self.events[:folded])
        for event in self.events[folded : max(index, 0) + 1]:
            advance(state, event)
        return state

    def gate_before(self, index: int) -> int:
        """Where seeking a round back leads: the nearest earlier gate, or the start."""
        return max((gate.index for gate in self.gates if gate.index < index), default=0)

    def gate_after(self, index: int) -> int:
        """Where seeking a round on leads: the nearest later gate, or the end."""
        return min((gate.index for gate in self.gates if gate.index > index), default=self.last)

    def gate_at(self, index: int) -> Gate | None:
        """The gate that a fork from this moment starts at: the last one reached by then."""
        return next((gate for gate in reversed(self.gates) if gate.index <= index), None)

    def catch_up(self) -> list[Event]:
        """Read what was appended since the last time, and return it."""
        self.live, state = is_live(self.folder), self._reading.state
        known = len(state.events)
        for index, event in enumerate(self._reading.onwards(), known):
            if type(event) is GateReached:
                self.gates.append(Gate(index, event.name, event.title, event.after))
            if not index % self._spacing:
                self._take_snapshot()
        if not (ending := untold_ending(self._reading, self.live)):
            self.latest = state
        elif self.latest is state or len(state.events) > known:
            self.latest = _copied(state, [*state.events])
            advance(self.latest, ending)
        return state.events[known:]

    async def follow(self, through_resumes: bool = False) -> AsyncIterator[list[Event]]:
        """Yield the new events whenever `latest` has changed; none, if the change is that it was killed.

        It ends when no process holds the run any more, or with `through_resumes` only when it is deleted.
        """
        while self.live or through_resumes:
            await asyncio.sleep(_FOLLOW_SECONDS)
            before = self.latest
            try:
                events = self.catch_up()
            except Refused:
                self.live = False
                return
            if events or self.latest is not before:
                yield events

    def _take_snapshot(self) -> None:
        self._snapshots.append(_copied(self._reading.state, []))
        if len(self._snapshots) > _MOST_SNAPSHOTS:
            self._snapshots, self._spacing = self._snapshots[::2], self._spacing * 2


def _copied(state: State, events: list[Event]) -> State:
    """The fold changes only containers, so all that they hold can be shared."""
    twin, shown = copy(state), copy(state.shown)
    twin.events = []
    for holder in (twin, shown):
        for name, value in vars(holder).items():
            if isinstance(value, dict | list | set):
                setattr(holder, name, value.copy())
    shown.items = {pane: items.copy() for pane, items in shown.items.items()}
    twin.shown, twin.events = shown, events
    return twin
