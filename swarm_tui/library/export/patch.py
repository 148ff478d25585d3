"""The changes that a run proposes, exactly as it recorded them."""

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.state import State
from swarm_tui.library.derived import derived_files
from swarm_tui.library.export import Warn

PATCH = "changes.patch"


def render(state: State, warn: Warn) -> bytes:
    if not (patch := derived_files(state).get(PATCH)):
        raise Refused(f"Run {state.start.id} has no patch, as it recorded no changes to files; try -f md.")
    if state.status != "done":
        warn(f"The run is {state.status}, so the patch may hold only a part of its changes.")
    return patch.encode()
