"""Starts or resumes a run on the screen."""

import asyncio
from collections.abc import Mapping
from typing import Any

from swarm_tui.cli.headless import SessionOpener, open_session
from swarm_tui.cli.screen import show
from swarm_tui.cli.terminal import take_keyboard
from swarm_tui.config.first_run import offers_nodes, remember_declined
from swarm_tui.domain.protocol import Protocol
from swarm_tui.launch.plan import plan_run
from swarm_tui.launch.run_options import RunOptions
from swarm_tui.launch.running import start_run
from swarm_tui.ui.entry import run_picker


def show_new_run(
    protocol: Protocol[Any], question: str, values: Mapping[str, Any], run_options: RunOptions
) -> int:
    if run_options.local is None and not run_options.nodes and not run_options.after_run and offers_nodes():
        asyncio.run(_offer_found_nodes())
    plan = plan_run(protocol, question, values, run_options)
    return show_session(lambda progress: start_run(plan, attended=True, progress=progress))


def show_session(opener: SessionOpener) -> int:
    async def open_and_show() -> int:
        return await show(session=await open_session(opener))

    return asyncio.run(open_and_show())


async def _offer_found_nodes() -> None:
    """On a first run, offer the nodes on this machine before any model is downloaded."""
    from swarm_tui.config.discovery import discover
    from swarm_tui.config.starter import write_config

    if found := await discover():
        take_keyboard()
        if chosen := await run_picker(found):
            write_config(chosen)
        else:
            remember_declined()
