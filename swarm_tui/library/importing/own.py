"""Reading our own JSON export."""

import json
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.events import FORMAT, Event, decode_event
from swarm_tui.domain.state import State
from swarm_tui.host.files import read_json
from swarm_tui.host.plugins import PROTOCOLS, load_plugin
from swarm_tui.library.export.redaction import LEFT_OUT, attached_files
from swarm_tui.library.export.whole_run import MARK
from swarm_tui.library.reading import NewerFormat
from swarm_tui.limits import MIB

_LARGEST = 1024 * MIB
_GLANCE = 4096


def is_export(path: Path) -> bool:
    """Its mark comes first, or near the end once a tool has sorted its keys."""
    return f'"{MARK}"' in ends_of(path)


def ends_of(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                first = file.read(_GLANCE)
                file.seek(max(len(first), file.seek(0, 2) - _GLANCE))
                # Only ASCII keys are sought in it, and without its zeros UTF-16 spells those alike.
                return (first + file.read()).replace(b"\0", b"").decode("ascii", "ignore")
    return ""


def read_export(path: Path) -> list[Event]:
    export = read_json(path, min(_LARGEST, path.stat().st_size + MIB))
    version, lines = (export.get(MARK), export.get("events")) if isinstance(export, dict) else (None, None)
    if isinstance(version, int) and version > FORMAT:
        raise NewerFormat(str(path), version)
    if not isinstance(lines, list) or not lines:
        raise Refused(f"{path} holds no events; export the run again with -f json.")
    if isinstance(lines[0], dict) and isinstance(version := lines[0].get("format"), int) and version > FORMAT:
        raise NewerFormat(str(path), version)
    events = []
    for number, line in enumerate(lines, 1):
        try:
            events.append(decode_event(json.dumps(line).encode()))
        except ValueError:
            raise Refused(
                f"{path} is damaged: event {number} cannot be read; export the run again."
            ) from None
    return events


def why_read_only(state: State) -> str | None:
    if state.start.imported and state.start.imported.read_only:
        return state.start.imported.read_only
    if any(file.text == LEFT_OUT for file in attached_files(state)):
        return "it was exported without its context"
    try:
        protocol = load_plugin(PROTOCOLS, state.start.protocol)
        if protocol.command_in(state.start.options):
            return "it would run a command that was given elsewhere"
    except Refused:
        return "its protocol was not installed when it was imported"
    except ValidationError:
        return "its options are not those of this version"
    # An effect is a protocol's only way to the disk, and the journal would be the one to say where it looks.
    return "it would read files at paths that were named elsewhere" if protocol.effects else None
