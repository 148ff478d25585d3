"""Finds the protocols that can follow up a run, and starts one."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from swarm_tui.domain import steering
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import OnProgress
from swarm_tui.domain.steering import Act
from swarm_tui.engine import controls
from swarm_tui.host.plugins import PROTOCOLS, load_plugin, plugin_names
from swarm_tui.launch.run_options import RunOptions
from swarm_tui.ui.launching import launch
from swarm_tui.ui.shell import FormStart, Shell
from swarm_tui.ui.source import Source
from swarm_tui.ui.widgets.progress_dialog import ProgressDialog

if TYPE_CHECKING:
    from swarm_tui.domain.protocol import Protocol
    from swarm_tui.engine.session import Session


def sequels_of(name: str) -> list[Protocol[Any]]:
    """The protocols that can follow this one. It imports every protocol, so call it late and in a thread."""
    protocols = []
    for each in plugin_names(PROTOCOLS):
        with suppress(Refused):  # the home screen reports broken plug-ins
            protocols.append(load_plugin(PROTOCOLS, each))
    return [each for each in protocols if each.sequel and name in (each.sequel.after or (name,))]


def why_no_sequel(source: Source, protocol: Protocol[Any]) -> str | None:
    """Why the follow-up cannot start yet, or None.

    One designed for this protocol can also start from a held gate.
    """
    state = source.latest
    if state.is_over:
        return None
    waits = state.ended or (source.session and state.hold and not controls.why_not(state, steering.WRAP_UP))
    if protocol.sequel and protocol.sequel.after and state.at_gate and waits and not state.settings.compare:
        return None
    return "That has to wait until the run is done."


def start_sequel(app: Shell, source: Source, protocol: Protocol[Any]) -> None:
    run_options = RunOptions(after_run=str(source.folder))

    async def finish(_: OnProgress) -> bool:
        if source.session and not source.latest.ended:
            source.session.controls.queue(Act(kind=steering.WRAP_UP))
            source.session.controls.proceed()
        await app.runs.settled()
        return True

    async def start(attended: bool, progress: OnProgress) -> Session:
        from swarm_tui.launch.plan import plan_run
        from swarm_tui.launch.running import start_run

        plan = await asyncio.to_thread(plan_run, protocol, "", {}, run_options)
        return await start_run(plan, attended=attended, progress=progress)

    def to_form(refusal: Refused) -> None:
        app.open_form(FormStart(protocol.name, run_options=run_options, question=source.latest.question))
        app.warn(refusal)

    def go_on(_: bool) -> None:
        if protocol.sequel and protocol.sequel.same_question:
            launch(app, "Getting the nodes ready", start, to_form)
        else:
            app.open_form(FormStart(protocol.name, run_options=run_options))

    app.ask(ProgressDialog("Finishing the run", finish), go_on)
