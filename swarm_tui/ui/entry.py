"""The app's entry points. Each is awaited in the caller's own event loop."""

from __future__ import annotations

import asyncio
import signal
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from swarm_tui.config.first_run import offers_nodes
from swarm_tui.host import collector
from swarm_tui.host.plugins import PROTOCOLS, load_plugin
from swarm_tui.ui.app import SwarmApp
from swarm_tui.ui.keymap import configured_keys
from swarm_tui.ui.shell import FormStart

if TYPE_CHECKING:
    from swarm_tui.config.discovery import Found
    from swarm_tui.domain.state import State
    from swarm_tui.engine.session import Session

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP)


async def run_app(*, session: Session | None = None, **start: Any) -> list[State]:
    """Run the app with the arguments of `make_app`.

    Returns the final state of each run that was live in it.
    """
    app = make_app(session=session, **start)
    if session:
        if not session.state.calls:  # the launch form was skipped, so show its warnings
            session.warnings += [check.text for check in session.state.start.checks if check.warning]
        app.runs.drive(session)  # the models need not wait for the first frame
    return await _run(app)


async def run_picker(found: Sequence[Found]) -> list[Found]:
    """Return the nodes that the user ticked. Quitting raises KeyboardInterrupt, so that no run starts."""
    from swarm_tui.ui.screens.picker import PickerScreen

    answers: list[list[Found]] = []

    def chosen(ticked: list[Found]) -> None:
        answers.append(ticked)
        app.exit()

    app = SwarmApp(configured_keys(), lambda app: app.go(PickerScreen(found, chosen)))
    await _run(app)
    if not answers:
        raise KeyboardInterrupt
    return answers[0]


def make_app(
    *,
    session: Session | None = None,
    form: FormStart | None = None,
    review: Path | None = None,
    preset_form: Callable[[str], FormStart] | None = None,
) -> SwarmApp:
    """Build the app. Errors are raised here, before the app takes over the terminal."""
    if opened := session or review:
        from swarm_tui.ui.source import Source

        source = Source.saved(opened) if isinstance(opened, Path) else Source.live(opened)
        return SwarmApp(configured_keys(), lambda app: app.open_run(source), preset_form)
    if form:
        load_plugin(PROTOCOLS, form.protocol)  # to refuse a broken one now

    def show(app: SwarmApp) -> None:
        if form:
            app.open_form(form)
        else:
            app.go_home()

    def begin(app: SwarmApp) -> None:
        show(app)
        given = form.run_options if form else None
        names_nodes = given and (given.local is not None or given.nodes or given.after_run)
        if offers_nodes() and not names_nodes:
            from swarm_tui.ui.screens.node_discovery import offer_nodes

            offer_nodes(app, then=lambda: show(app), quietly=True)

    return SwarmApp(configured_keys(), begin, preset_form)


async def _run(app: SwarmApp) -> list[State]:
    loop = asyncio.get_running_loop()

    def end() -> None:
        app.runs.quit_all()
        app.exit()

    for number in _ENDING_SIGNALS:
        loop.add_signal_handler(number, end)
    collector.skip_existing_objects()  # or the first frame would wait while all imports are searched
    try:
        await app.run_async()
    finally:
        states = await app.runs.end_all()
        for number in _ENDING_SIGNALS:
            loop.remove_signal_handler(number)
    if app.bug:
        raise app.bug
    return states
