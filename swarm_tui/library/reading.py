"""Reading a journal back. It needs no config, node or protocol, and changes nothing."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.events import FORMAT, Event, RunEnded, RunStarted
from swarm_tui.domain.fold import advance, fold
from swarm_tui.domain.journal_lines import LineDecoder
from swarm_tui.domain.state import State
from swarm_tui.library.folders import JOURNAL, runs_dir
from swarm_tui.library.locks import is_live
from swarm_tui.limits import MIB


class NewerFormat(Refused):
    def __init__(self, name: str, version: int) -> None:
        super().__init__(
            f"{name} was saved by a newer swarm-tui, in format {version}, and this one reads "
            f"up to format {FORMAT}; upgrade to open it."
        )


@dataclass
class Reading:
    folder: Path
    state: State
    sound_bytes: int
    """How much of the file the state stands for. A last line that a crash tore is not part of it."""
    ends_with_newline: bool
    damage: str | None = None
    """What is wrong with a line that no crash explains. The state stops short of it."""
    _decoder: LineDecoder = field(default_factory=LineDecoder, repr=False, compare=False)

    @classmethod
    def begin(cls, folder: Path) -> "Reading":
        """Reads the first line only."""
        try:
            with (folder / JOURNAL).open("rb") as file:
                line = file.readline()
        except OSError as error:
            raise _unreadable(folder, error) from None
        decoder = LineDecoder()
        start = _start(line, folder, decoder)
        if start.id != folder.name and folder.parent == runs_dir():  # it was copied in, or renamed
            start = start.model_copy(update={"id": folder.name})
        return cls(folder, fold([start]), len(line), line.endswith(b"\n"), _decoder=decoder)

    def onwards(self) -> Iterator[Event]:
        """Fold the lines that have not been read yet, and yield each event once the state holds it."""
        state, self.damage, decode = self.state, None, self._decoder.decode
        try:
            with (self.folder / JOURNAL).open("rb", buffering=MIB // 4) as file:
                file.seek(self.sound_bytes)
                for line in file:
                    whole = line[-1:] == b"\n"
                    try:
                        advance(state, event := decode(line, state.events, self.sound_bytes))
                    except (ValueError, LookupError):
                        if line.isspace():
                            self.sound_bytes, self.ends_with_newline = self.sound_bytes + len(line), whole
                            continue
                        self.damage = f"line {len(state.events) + 1} cannot be read" if whole else None
                        return
                    self.sound_bytes, self.ends_with_newline = self.sound_bytes + len(line), whole
                    yield event
        except OSError as error:
            raise _unreadable(self.folder, error) from None


def read_journal(folder: Path) -> Reading:
    reading = Reading.begin(folder)
    for _ in reading.onwards():
        pass
    return reading


def load_run(folder: Path) -> Reading:
    """For showing. A run that says it is running, while no process holds it, was killed."""
    live = is_live(folder)
    reading = read_journal(folder)
    if ending := untold_ending(reading, live):
        advance(reading.state, ending)
    return reading


def load_state(folder: Path) -> State:
    return load_run(folder).state


def untold_ending(reading: Reading, live: bool) -> RunEnded | None:
    """How a run ended whose journal cannot say so. `live` has to be found out before it is read."""
    at = reading.state.events[-1].at
    if reading.damage and reading.state.status != "done":
        reason = f"Its journal is damaged: {reading.damage}. This is what came before it."
        return RunEnded(status="failed", reason=reason, final=True, at=at)
    if not reading.state.ended and not live:
        return RunEnded(status="interrupted", reason="Its process was killed.", at=at)
    return None


def _start(line: bytes, folder: Path, decoder: LineDecoder) -> RunStarted:
    version = None
    with suppress(ValueError):
        if isinstance(start := decoder.decode(line, (), 0), RunStarted) and start.format <= FORMAT:
            return start
    with suppress(ValueError, AttributeError, RecursionError):
        version = json.loads(line).get("format")
    if isinstance(version, int) and version > FORMAT:
        raise NewerFormat(f"Run {folder.name}", version)
    raise Refused(f"Run {folder.name} is damaged: the first line of its {JOURNAL} cannot be read.")


def _unreadable(folder: Path, error: OSError) -> Refused:
    return Refused(f"Run {folder.name} is damaged: its {JOURNAL} cannot be read ({error.strerror}).")
