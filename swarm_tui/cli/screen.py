"""Opens the Textual app. Textual is slow to import, so commands import this only when they show a screen."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from swarm_tui.cli.terminal import take_keyboard
from swarm_tui.ui.entry import FormStart, run_app

if TYPE_CHECKING:
    from swarm_tui.launch.run_options import RunOptions


def show_home() -> int:
    return asyncio.run(show())


def show_review(folder: Path) -> int:
    return asyncio.run(show(review=folder))


def show_form(protocol: str, values: Mapping[str, Any], run_options: RunOptions) -> int:
    return asyncio.run(show(form=FormStart(protocol, values, run_options)))


def preset_form(name: str) -> FormStart:
    """The launch form for a preset. A preset holds flags, so the command line parses it for the app."""
    from swarm_tui.cli.protocol_flags import parse_preset  # loads the engine, which home does not need

    return FormStart(*parse_preset(name))


async def show(**start: Any) -> int:
    """Run the app until the user quits, and return the exit status."""
    take_keyboard()
    if not (states := await run_app(**start, preset_form=preset_form)):
        return 0
    from swarm_tui.cli.headless import say_where_saved  # likewise

    return say_where_saved(states)
