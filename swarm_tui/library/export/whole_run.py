"""The JSON export: a run's result, and its whole journal for `import`."""

import json

from swarm_tui.domain.events import FORMAT
from swarm_tui.domain.result import result_json
from swarm_tui.domain.state import State
from swarm_tui.library.export import Warn

MARK = "swarm_tui_export"
"""The first key, whose value is the journal's format."""


def render(state: State, warn: Warn) -> bytes:
    """An event takes one line, so that a long run stays quick to write and to compare."""
    result = {key: value for key, value in result_json(state, "").items() if key != "dir"}
    head = json.dumps({MARK: FORMAT, **result}, indent=2).removesuffix("\n}")
    events = ",\n    ".join(json.dumps(event.model_dump(mode="json")) for event in state.events)
    return f'{head},\n  "events": [\n    {events}\n  ]\n}}\n'.encode()
