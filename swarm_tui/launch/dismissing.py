"""Dismissing a finding of a finished run. The run's protocol says what the run comes to without it."""

import time
from pathlib import Path

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.events import Recorded
from swarm_tui.domain.findings import Findings
from swarm_tui.domain.state import State
from swarm_tui.host.plugins import PROTOCOLS, load_plugin
from swarm_tui.library.saved_runs import append_event
from swarm_tui.text.masking import mask_well_known
from swarm_tui.text.plain import one_line, plain

_LONGEST_REASON = 2_000


def dismiss(folder: Path, id: str, reason: str | None) -> State:
    """A reason of None takes the dismissal back."""
    if reason is not None:
        reason = one_line(mask_well_known(plain(reason))[0])
        if len(reason) > _LONGEST_REASON:
            raise Refused(f"The reason is over {_LONGEST_REASON:,} characters; say it in fewer words.")

    def event(state: State) -> Recorded:
        if problem := why_no_dismissal(state):
            raise Refused(problem)
        change = load_plugin(PROTOCOLS, state.start.protocol).dismiss
        if not change:
            raise Refused(f"The findings of a {state.start.protocol} run cannot be dismissed.")
        now = round(time.time(), 3)
        facts = change(state.shown.result, Findings.Dismissal(id, reason, now))
        return Recorded(key=f"dismissal/{len(state.events)}", facts=tuple(facts), at=now)

    return append_event(folder, "dismissal", event)


def why_no_dismissal(state: State) -> str | None:
    run = f"Run {state.start.id}"
    if not state.findings:
        return f"{run} is a {state.start.protocol} run, which has no findings; name a review."
    if state.start.imported:
        return f"{run} was imported, so no later run would learn of a dismissal; review the branch here."
    if state.status != "done":
        return f"{run} is {state.status}; resume it first, and dismiss the finding once it is done."
    if not state.start.setup.series:
        return f"{run} is from an earlier release, which remembered no findings; review the branch again."
    return None
