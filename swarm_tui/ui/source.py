"""What a run's screen draws from: a state, what is still streaming, and perhaps a session to steer."""

from collections.abc import Callable, Mapping
from pathlib import Path

from swarm_tui.domain.forms import Draft
from swarm_tui.domain.state import State
from swarm_tui.engine.live import Stream
from swarm_tui.engine.session import Session
from swarm_tui.launch.running import folder_of
from swarm_tui.library.reading import load_state, read_journal


class Source:
    """A source may put another state in `state` at any time, and then calls its watchers."""

    def __init__(self, folder: Path, state: State, session: Session | None = None) -> None:
        self.folder, self.state, self.session = folder, state, session
        self.watchers: list[Callable[[], None]] = session.watchers if session else []
        self.warnings: list[str] = session.warnings if session else []
        self._readings: dict[Stream, tuple[int, str, Draft]] = {}

    @classmethod
    def live(cls, session: Session) -> "Source":
        return cls(folder_of(session), session.state, session)

    @classmethod
    def saved(cls, folder: Path) -> "Source":
        source = cls(folder, load_state(folder))
        if source.state.status != "done" and (damage := read_journal(folder).damage):
            source.warnings.append(f"This run is damaged: {damage}. You see what came before it.")
        return source

    @property
    def streams(self) -> Mapping[str, Stream]:
        return self.session.streams if self.session else {}

    @property
    def steerable(self) -> bool:
        return bool(self.session and not self.state.ended)

    def read(self, stream: Stream) -> tuple[str, Draft]:
        """A stream's reasoning and draft, worked out once for each change."""
        if self._readings.get(stream, (None,))[0] != stream.version:
            if stream not in self._readings:
                current = set(self.streams.values())
                self._readings = {each: read for each, read in self._readings.items() if each in current}
            self._readings[stream] = stream.version, stream.read()[0], stream.draft()
        return self._readings[stream][1:]
