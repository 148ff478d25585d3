"""Resumes a run from the screen. If it paused at a cap, the user is first asked for a new one."""

from functools import partial
from pathlib import Path

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.state import State
from swarm_tui.domain.usage import dollars
from swarm_tui.launch.resuming import Changes, resume_run
from swarm_tui.launch.run_options import RunOptions
from swarm_tui.ui.launching import launch
from swarm_tui.ui.shell import Shell
from swarm_tui.ui.widgets.prompts import LinePrompt


def resume(app: Shell, folder: Path, state: State, changes: Changes | None = None) -> None:
    run_options = RunOptions()

    def go_on(_: object = None) -> None:
        launch(app, "Resuming", partial(resume_run, folder, run_options, changes))

    def set_cap(text: str) -> None:
        nonlocal run_options
        try:
            cap = int(text) if out_of_calls else float(text.strip().removeprefix("$"))
        except ValueError:
            cap = 0
        if not 0 < cap < float("inf"):
            raise Refused(
                f"That is no cap; write a number above 0, such as {'20' if out_of_calls else '2.50'}."
            )
        run_options = RunOptions(max_calls=int(cap)) if out_of_calls else RunOptions(max_cost=cap)

    caps = state.settings
    out_of_calls = caps.max_calls is not None and state.calls_toward_cap >= caps.max_calls
    if out_of_calls:
        made = f"{state.calls_toward_cap} are made"
        app.ask(LinePrompt("A new cap on calls", "resume", set_cap, asks=made), go_on)
    elif caps.max_cost is not None and state.status == "paused":
        # What the next call may cost is not known here, so the cap is shown, to be kept or raised.
        heading = f"The cap in US dollars, of which {dollars(state.tally.known_cost_usd)} is spent"
        app.ask(LinePrompt(heading, "resume", set_cap, text=f"{caps.max_cost:g}"), go_on)
    else:
        go_on()
