"""A journal from elsewhere is only a story. What a resume or a terminal would obey is taken out of it."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.events import Event, RunResumed, RunStarted, decode_event
from swarm_tui.domain.fold import advance, fold
from swarm_tui.domain.state import State
from swarm_tui.text.plain import plain

_NO_REACH = {"explore": None, "web": False}


def vetted(events: Sequence[Event]) -> State:
    state = None
    for number, event in enumerate(events, 1):
        try:
            clean = decode_event(json.dumps(_plain(_confined(event).model_dump()), allow_nan=False).encode())
            if state:
                advance(state, clean)
            else:
                state = fold([clean])
        except (ValueError, LookupError):
            raise Refused(
                f"Its event {number} does not fit the ones before it; export the run again."
            ) from None
    if not state:
        raise Refused("It holds no events; export the run again.")
    return state


def fingerprint(state: State) -> str:
    """The same for a run wherever it has been, under whichever id, and whenever its files were copied."""
    digest = hashlib.sha256()
    for event in state.events:
        passing = {"at", "id", "imported"} if event is state.start else {"at"}
        fields = event.model_dump(
            exclude=passing, exclude_defaults=True
        )  # so that a new field changes nothing
        if event is state.start:
            fields["format"] = 1  # an import is saved in today's format, and is still the same run
        digest.update(json.dumps(fields, sort_keys=True).encode())
    return digest.hexdigest()


def _confined(event: Event) -> Event:
    """Without the folders that it names, or its leave to read the web: only the user grants those."""
    if isinstance(event, RunStarted):
        settings = event.setup.settings.model_copy(update=_NO_REACH)
        setup = event.setup.model_copy(update={"settings": settings, "folder": None})
        return event.model_copy(update={"setup": setup})
    if isinstance(event, RunResumed):
        return event.model_copy(update={"settings": event.settings.model_copy(update=_NO_REACH)})
    return event


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return "\r\n".join(map(plain, value.split("\r\n")))  # a patch needs its line ends
    if isinstance(value, dict):
        return {_plain(key): _plain(inner) for key, inner in value.items()}
    return [*map(_plain, value)] if isinstance(value, list | tuple) else value
