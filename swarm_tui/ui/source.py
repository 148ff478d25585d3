"""What a run's screen draws from: a state, what is still streaming, and perhaps a session to steer."""

from collections.abc import Callable, Mapping
from pathlib import Path

from swarm_tui.domain.forms import Draft
from swarm_tui.domain.state import State
from swarm_tui.engine.live import Stream
from swarm_tui.engine.session import Session
from swarm_tui.launch.running import folder_of
from swarm_tui.library.reading import load_state, read_journal

_TURNS = 4


class Source:
    """A source may put another state in `state` at any time, and then calls its watchers."""

    def __init__(self, folder: Path, state: State, session: Session | None = None) -> None:
        self.folder, self.state, self.session = folder, state, session
        self.watchers: list[Callable[[], None]] = session.watchers if session else []
        self.warnings: list[str] = session.warnings if session else []
        self._readings: dict[Stream, tuple[int, str, Draft]] = {}
        self._turn = 0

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
        """A stream's reasoning and draft as of the last `catch_up`, so that a key costs no typesetting."""
        if stream not in self._readings:
            self._readings[stream] = stream.version, stream.read()[0], stream.draft()
        return self._readings[stream][1:]

    def catch_up(self) -> bool:
        """Many streams take turns, which keeps each frame short. Returns whether some are still behind."""
        turns = _TURNS if len(self.streams) > _TURNS else 1
        self._turn += 1
        self._readings = {
            stream: reading
            for place, stream in enumerate(self.streams.values())
            if (reading := self._readings.get(stream))
            and (reading[0] == stream.version or (place + self._turn) % turns)
        }
        return any(reading[0] != stream.version for stream, reading in self._readings.items())
