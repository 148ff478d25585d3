"""Discovers nodes on this machine, and writes those that the user picks to the config."""

from collections.abc import Callable

from swarm_tui.config.discovery import Found, discover
from swarm_tui.config.first_run import remember_declined
from swarm_tui.config.starter import configured_names, write_config
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import OnProgress
from swarm_tui.host.paths import config_file
from swarm_tui.ui.screens.picker import PickerScreen
from swarm_tui.ui.shell import Shell
from swarm_tui.ui.widgets.progress_dialog import ProgressDialog


def offer_nodes(app: Shell, then: Callable[[], None], *, quietly: bool) -> None:
    """Show the picker, then call `then`. With `quietly`, say nothing if no node is found."""

    async def look(_: OnProgress) -> list[Found]:
        return [each for each in await discover() if each.name.casefold() not in configured_names()]

    def offer(found: list[Found]) -> None:
        if found:
            app.go(PickerScreen(found, save))
        elif not quietly:
            raise Refused(
                f"No new agent CLI, key or local server was found; add a [[node]] to {config_file()}."
            )

    def save(chosen: list[Found]) -> None:
        if chosen:
            app.say(f"Saved to {write_config(chosen)}.")
        else:
            remember_declined()
        then()

    app.ask(ProgressDialog("Looking for nodes", look), offer)
