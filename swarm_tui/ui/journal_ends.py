"""A long run as its first and last lines tell it, to show while the rest of its journal is read."""

import os
from contextlib import suppress
from pathlib import Path

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.events import Recorded, RunEnded, decode_event
from swarm_tui.domain.fold import advance
from swarm_tui.domain.result import body, headline
from swarm_tui.domain.state import State
from swarm_tui.host.files import read_text
from swarm_tui.library.derived import REPORT
from swarm_tui.library.folders import JOURNAL
from swarm_tui.library.reading import Reading
from swarm_tui.limits import MIB
from swarm_tui.text.markdown import literal

_LAST_LINES, _LAST_BYTES = 8, MIB // 4


def read_ends(folder: Path) -> tuple[State, str]:
    """A state with the run's start and ending, and its report if it is done. Raises Refused."""
    state = Reading.begin(folder).state
    for line in _last_lines(folder / JOURNAL):
        with suppress(ValueError):  # a line may be cut, or copy its text from one that is not read yet
            if isinstance(event := decode_event(line), Recorded | RunEnded):
                advance(state, event)
    if state.status != "done":
        state.ended = None  # it may have been resumed since
        return state, ""
    with suppress(Refused):
        return state, read_text(folder / REPORT)
    return state, f"# {literal(headline(state))}\n\n{body(state)}" if state.shown.result else ""


def _last_lines(journal: Path) -> list[bytes]:
    with suppress(OSError), journal.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _LAST_BYTES))
        return file.read().splitlines()[-_LAST_LINES:]
    return []
