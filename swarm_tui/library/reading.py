"""Reading a journal back. It needs no config, node or protocol, and changes nothing."""

import fcntl
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.events import FORMAT, RunEnded, decode_event
from swarm_tui.domain.fold import advance, fold
from swarm_tui.domain.state import State
from swarm_tui.library.folders import JOURNAL


@dataclass(frozen=True)
class Reading:
    state: State
    sound_bytes: int
    """How much of the file the state stands for. A last line that a crash tore is not part of it."""
    ends_with_newline: bool
    damage: str | None = None
    """What is wrong with a line that no crash explains. The state stops short of it."""


def read_journal(folder: Path) -> Reading:
    try:
        with (folder / JOURNAL).open("rb") as file:
            line = file.readline()
            state, size, whole = _begin(line, folder), len(line), line.endswith(b"\n")
            for number, line in enumerate(file, 2):
                try:
                    if line.strip():
                        advance(state, decode_event(line))
                except (ValueError, LookupError):
                    torn = not line.endswith(b"\n")
                    return Reading(state, size, whole, None if torn else f"line {number} cannot be read")
                size, whole = size + len(line), line.endswith(b"\n")
    except OSError as error:
        raise Refused(
            f"Run {folder.name} is damaged: its {JOURNAL} cannot be read ({error.strerror})."
        ) from None
    return Reading(state, size, whole)


def load_state(folder: Path) -> State:
    """For showing. A run that says it is running, while no process holds it, was killed."""
    live = is_live(folder)
    state = read_journal(folder).state
    if not state.ended and not live:
        advance(
            state, RunEnded(status="interrupted", reason="Its process was killed.", at=state.events[-1].at)
        )
    return state


def is_live(folder: Path) -> bool:
    try:
        with (folder / JOURNAL).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:
        return False
    return False


def _begin(line: bytes, folder: Path) -> State:
    version = None
    with suppress(ValueError):
        state = fold([decode_event(line)])
        if (version := state.start.format) <= FORMAT:
            return state
    with suppress(ValueError, AttributeError, RecursionError):
        version = json.loads(line).get("format")
    if isinstance(version, int) and version > FORMAT:
        raise Refused(
            f"Run {folder.name} was saved by a newer swarm-tui, in format {version}, and this one reads "
            f"up to format {FORMAT}; upgrade to open it."
        )
    raise Refused(f"Run {folder.name} is damaged: the first line of its {JOURNAL} cannot be read.")
