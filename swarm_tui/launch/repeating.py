"""Running a finished review again, as it was asked for, on the code as it is now."""

import os
from pathlib import Path

from swarm_tui.domain.old_results import findings_of
from swarm_tui.domain.state import State
from swarm_tui.host.paths import current_dir
from swarm_tui.launch.commands import saved_command
from swarm_tui.launch.follow_up import same_seating
from swarm_tui.launch.plan import Plan, load_protocol, plan_run
from swarm_tui.launch.run_options import RunOptions


def why_not_again(state: State) -> str | None:
    findings = findings_of(state)
    if state.start.imported or not findings or not findings.again or not findings.folder:
        return "This run was imported, or saved by an earlier release; start a new one."
    if not current_dir().resolve().is_relative_to(findings.folder):
        return f"To run it again, open it from {findings.folder}."
    return None


def plan_again(state: State, folder: Path) -> Plan:
    findings, settings = findings_of(state), state.settings
    assert findings and findings.again, "why_not_again has to be asked first"
    attached = (file.name for file in state.start.setup.context if not file.on_request)
    run_options = RunOptions(
        context=tuple(filter(os.path.isfile, attached)),
        **settings.model_dump(exclude={"seed", "compare", "force"}),
    )
    protocol, options = load_protocol(state.start.protocol), state.start.options | findings.again.options
    saved_command(protocol, state, folder)
    seated = same_seating(state, run_options)
    return plan_run(protocol, findings.again.question, options, seated, on_screen=True)
