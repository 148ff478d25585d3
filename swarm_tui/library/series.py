"""The earlier runs that a new one may build on."""

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.protocol import PastRun
from swarm_tui.library.catalog import list_runs
from swarm_tui.library.entry import DAMAGED, Entry
from swarm_tui.library.reading import read_journal


def past_runs(protocol: str, series: str) -> list[PastRun]:
    """The latest first. A run too damaged to tell its series is among them, as it may have been one."""
    return [
        _read(entry)
        for entry in list_runs()
        if (entry.status == DAMAGED and not entry.protocol)
        or ((entry.protocol, entry.series) == (protocol, series) and entry.fingerprint is None)
    ]


def _read(entry: Entry) -> PastRun:
    try:
        reading = read_journal(entry.folder)
    except Refused:
        return PastRun(entry.id, damaged=True)
    result = reading.state.shown.result
    is_sound = reading.state.status == "done" and not reading.damage
    return PastRun(entry.id, result.memory if result and is_sound else None, bool(reading.damage))
