"""The commands' way into the Textual app, which is imported only here and only when it is needed."""

from __future__ import annotations

import asyncio
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from swarm_tui.cli.headless import Opening
    from swarm_tui.domain.protocol import Protocol
    from swarm_tui.launch.run_options import RunOptions
    from swarm_tui.ui.entry import FormStart


def has_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def show_home() -> int:
    return asyncio.run(_show())


def show_review(folder: Path) -> int:
    return asyncio.run(_show(review=folder))


def show_form(protocol: Protocol[Any], values: Mapping[str, Any], run_options: RunOptions) -> int:
    from swarm_tui.ui.entry import FormStart

    return asyncio.run(_show(form=FormStart(protocol.name, values, run_options)))


def preset_form(name: str) -> FormStart:
    """A preset is made of flags, which the app leaves to the command line to read."""
    from swarm_tui.cli.presets import protocol_of
    from swarm_tui.cli.protocol_command import protocol_command
    from swarm_tui.cli.run_flags import take_run_options
    from swarm_tui.config.loading import load_config
    from swarm_tui.ui.entry import FormStart

    protocol = protocol_of(load_config(), name)
    values = protocol_command(protocol, preset=name).make_context(name, []).params
    return FormStart(protocol, values, take_run_options(values))


def show_new_run(
    protocol: Protocol[Any], question: str, values: Mapping[str, Any], run_options: RunOptions
) -> int:
    from swarm_tui.launch.plan import plan_run
    from swarm_tui.launch.running import start_run

    if run_options.local is None and not run_options.nodes and not run_options.after_run:
        asyncio.run(_offer_found_nodes())
    plan = plan_run(protocol, question, values, run_options)
    return show_session(lambda progress: start_run(plan, attended=True, progress=progress))


def show_session(opening: Opening) -> int:
    from swarm_tui.cli.headless import open_session

    async def open_and_show() -> int:
        return await _show(session=await open_session(opening))

    return asyncio.run(open_and_show())


async def _offer_found_nodes() -> None:
    """On a first run, before any model is downloaded."""
    from swarm_tui.config.first_run import offers_nodes, remember_declined

    if not offers_nodes():
        return
    from swarm_tui.config.discovery import discover
    from swarm_tui.config.starter import write_config

    if found := await discover():
        from swarm_tui.ui.entry import run_picker

        _take_keyboard()
        if chosen := await run_picker(found):
            write_config(chosen)
        else:
            remember_declined()


async def _show(**start: Any) -> int:
    from swarm_tui.ui.entry import run_app

    _take_keyboard()
    states = await run_app(**start, preset_form=preset_form)
    if not states:
        return 0
    from swarm_tui.cli.headless import parting_words, say
    from swarm_tui.domain.result import exit_status
    from swarm_tui.library.folders import runs_dir

    for state in {state.start.id: state for state in states}.values():
        say(parting_words(state, runs_dir() / state.start.id))
    return exit_status(states[-1])


def _take_keyboard() -> None:
    """Where the question or context came through a pipe, the keys still have to come from the terminal."""
    if not os.isatty(0):
        with suppress(OSError):
            os.dup2(os.open(os.ttyname(1), os.O_RDWR), 0)
