"""Opens the Textual app. Textual is slow to import, so commands import this only when they show a screen."""

import asyncio
from typing import Any

from swarm_tui.cli.terminal import take_keyboard
from swarm_tui.ui.entry import run_app
from swarm_tui.ui.shell import FormStart


def show_app(**start: Any) -> int:
    """With the arguments of `make_app`. With none it shows the home screen."""
    return asyncio.run(show(**start))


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
