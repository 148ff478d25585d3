"""Resuming a run from the screen. One that ended at its cap first gets a new one."""

from pathlib import Path

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import OnProgress
from swarm_tui.domain.state import State
from swarm_tui.engine.session import Session
from swarm_tui.launch.resuming import Changes, resume_run
from swarm_tui.launch.wishes import Wishes
from swarm_tui.ui.shell import Shell
from swarm_tui.ui.source import Source
from swarm_tui.ui.widgets.dialogs import Composer
from swarm_tui.ui.widgets.preparing import Preparing


def resume(app: Shell, folder: Path, state: State, changes: Changes | None = None) -> None:
    wishes = Wishes()

    async def job(progress: OnProgress) -> Session:
        await app.runs.settled()
        return await resume_run(folder, wishes, changes, attended=True, progress=progress)

    def go_on(_: object = None) -> None:
        app.ask(Preparing("Resuming", job, app.warn), lambda session: app.open_run(Source.live(session)))

    def raise_cap(text: str, _: str | None) -> None:
        nonlocal wishes
        try:
            cap = int(text) if out_of_calls else float(text.strip().removeprefix("$"))
        except ValueError:
            cap = 0
        if not 0 < cap < float("inf"):
            raise Refused(
                f"That is no cap; write a number above 0, such as {'20' if out_of_calls else '2.50'}."
            )
        wishes = Wishes(max_calls=int(cap)) if out_of_calls else Wishes(max_cost=cap)

    settings, reason = state.settings, (state.ended and state.ended.reason) or ""
    out_of_calls = settings.max_calls is not None and state.calls >= settings.max_calls
    if out_of_calls:
        app.ask(Composer("A new cap on calls", raise_cap, asks=f"{state.calls} are made"), go_on)
    elif "--max-cost" in reason:
        app.ask(Composer("A new cap in US dollars", raise_cap, asks=f"Spent: {state.tally.cost_text}"), go_on)
    else:
        go_on()
