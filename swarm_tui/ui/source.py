"""What a run's screen draws from: a state, what is still streaming, and perhaps a session to steer."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from swarm_tui.domain.display import shown_text
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.forms import Draft
from swarm_tui.domain.state import State
from swarm_tui.engine.live import Stream
from swarm_tui.host import collector
from swarm_tui.library.folders import JOURNAL
from swarm_tui.library.timeline import Timeline
from swarm_tui.limits import MIB
from swarm_tui.ui.journal_ends import read_ends

if TYPE_CHECKING:
    from swarm_tui.engine.session import Session

_TURNS = 4
_CACHED_REPLIES = 8


class Source:
    """`state` is the moment being shown. It is `latest` unless the user has moved back along the timeline."""

    def __init__(self, folder: Path, latest: State, session: Session | None = None) -> None:
        self.folder, self.latest, self.session = folder, latest, session
        self.watchers: list[Callable[[], None]] = session.watchers if session else []
        self.warnings: list[str] = session.warnings if session else []
        self.peeking = False
        self.opens_at = ""
        """Words that a search of the library found. The screen opens on the first of them."""
        self.loading = False
        """True while `latest` holds only the two ends of a long journal."""
        self.early_report = ""
        """What to show meanwhile."""
        self._loader: Future[Timeline] | None = None
        self._timeline: Timeline | None = None
        self._past: State | None = None
        self._readings: dict[Stream, tuple[int, str, Draft]] = {}
        self._shown: dict[str, tuple[object, str]] = {}
        self._turn = 0

    @classmethod
    def live(cls, session: Session) -> Source:
        from swarm_tui.launch.running import folder_of

        return cls(folder_of(session), session.state, session)

    @classmethod
    def saved(cls, folder: Path) -> Source:
        """A long journal is read later, by `follow` or `finish_loading`."""
        if _is_long(folder):
            ends, report = read_ends(folder)
            source = cls(folder, ends)
            source.loading, source.early_report = True, report
            return source
        timeline = Timeline(folder)
        source = cls(folder, timeline.latest)
        source._take(timeline)
        return source

    def finish_loading(self) -> None:
        """Wait until the whole journal is read."""
        if self.loading:
            self.loading = False
            try:
                self._take(self._load().result())
            except Refused as refusal:
                self.warnings.append(str(refusal))

    def _load(self) -> Future[Timeline]:
        def read(loader: Future[Timeline]) -> None:
            try:
                with collector.loading_many_objects():
                    timeline = Timeline(self.folder)
                loader.set_result(timeline)
            except Exception as error:
                loader.set_exception(error)

        if not self._loader:
            self._loader = Future()
            self._loader.set_running_or_notify_cancel()
            # Not an executor's thread, for which quitting would have to wait.
            threading.Thread(target=read, args=(self._loader,), daemon=True).start()
        return self._loader

    def _take(self, timeline: Timeline) -> None:
        self._timeline, self.latest = timeline, timeline.latest
        if timeline.damage and self.latest.status == "done":  # otherwise its end reason reports the damage
            self.warnings.append(f"This run is damaged: {timeline.damage}. You see what came before it.")

    @property
    def state(self) -> State:
        return self._past or self.latest

    @property
    def moment(self) -> int:
        return len(self.state.events) - 1

    @property
    def rewound(self) -> bool:
        return self._past is not None

    @property
    def streams(self) -> Mapping[str, Stream]:
        return self.session.streams if self.session and not self._past else {}

    @property
    def awaited(self) -> list[tuple[str, float]]:
        """The seat and start time of each call that the run is waiting for."""
        if self.session or self.rewound or self.latest.ended:
            return [(each.call.seat.id, each.since) for each in self.streams.values() if each.phase != "held"]
        steps = self.latest.steps.values()
        return [(step.seat, step.attempts[-1].started.at) for step in steps if step.in_flight]

    @property
    def steerable(self) -> bool:
        return bool(self.session and not self.latest.ended and not self._past)

    @property
    def blind(self) -> bool:
        """True while the user is picking between two answers.

        The rest of the run is hidden, as it would identify them.
        """
        comparison = self.latest.shown.comparison
        return bool(comparison and not comparison.revealed and not self.latest.is_over)

    @property
    def panel_hidden(self) -> bool:
        """True while the panel writes an answer for a blind comparison.

        Anyone who watched would recognise it later.
        """
        state = self.latest
        pending = state.settings.compare and not state.shown.comparison and not state.ended
        return bool(pending and self.session and not self.peeking)

    def timeline(self) -> Timeline:
        self.finish_loading()
        if not self._timeline:
            self._timeline = Timeline(self.folder)
        elif self.session:
            self._timeline.catch_up()
        return self._timeline

    def seek(self, moment: int | None) -> None:
        """Show the given moment. None, or a moment past the end, means the latest."""
        if moment is None or moment >= len(self.latest.events) - 1:
            self._past = None
        else:
            self._past = self.timeline().state_at(moment)

    async def follow(self) -> None:
        """Keep reading a saved run's journal while another process may still append to it."""
        if self.loading:
            with suppress(Refused):
                await asyncio.wrap_future(self._load())
            self.finish_loading()
            self._tell_watchers()
        if not self._timeline or self.session or self.latest.is_over:
            return
        async for _ in self.timeline().follow(through_resumes=True):
            self.latest = self.timeline().latest
            self._tell_watchers()
            if self.latest.is_over:
                return

    def _tell_watchers(self) -> None:
        for watcher in self.watchers:
            watcher()

    def read(self, stream: Stream) -> tuple[str, Draft]:
        """A stream's reasoning and draft, cached at the last `catch_up` so that a key press causes no new
        rendering.
        """
        if stream not in self._readings:
            self._readings[stream] = stream.version, stream.read()[0], stream.draft()
        return self._readings[stream][1:]

    def shown_text(self, step: str, text: str) -> str:
        """With names and the marks of quotes. That takes a pass over the whole reply, so it is cached."""
        state = self.state
        made_of = text, len(state.seats), len(state.shown.citations.get(step, ()))
        known = self._shown.pop(step, None)
        self._shown[step] = (
            known if known and known[0] == made_of else (made_of, shown_text(state, text, step))
        )
        if len(self._shown) > _CACHED_REPLIES:
            del self._shown[next(iter(self._shown))]
        return self._shown[step][1]

    def catch_up(self) -> bool:
        """Update a few streams in rotation, to keep each frame short.

        Returns whether any are still behind.
        """
        turns = _TURNS if len(self.streams) > _TURNS else 1
        self._turn += 1
        self._readings = {
            stream: reading
            for place, stream in enumerate(self.streams.values())
            if (reading := self._readings.get(stream))
            and (reading[0] == stream.version or (place + self._turn) % turns)
        }
        return any(reading[0] != stream.version for stream, reading in self._readings.items())


def _is_long(folder: Path) -> bool:
    try:
        return (folder / JOURNAL).stat().st_size > 2 * MIB
    except OSError:  # reading it will say what is wrong
        return False
