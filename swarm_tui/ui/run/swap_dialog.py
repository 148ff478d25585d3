"""The dialog for swapping in another node. A stopped run resumes with the new node."""

from collections.abc import Callable
from functools import partial

from swarm_tui.config.loading import load_config
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.state import State
from swarm_tui.engine.controls import check_swap_target
from swarm_tui.launch.resuming import Changes
from swarm_tui.launch.roster import LOCAL
from swarm_tui.launch.running import swap_node
from swarm_tui.ui.resume_dialog import resume
from swarm_tui.ui.shell import Shell
from swarm_tui.ui.source import Source
from swarm_tui.ui.widgets.dialogs import Choice
from swarm_tui.ui.widgets.progress_dialog import ProgressDialog
from swarm_tui.ui.widgets.prompts import Chooser


def swap(app: Shell, source: Source, seat: str) -> None:
    state, session = source.state, source.session
    check_swap_target(state, seat)

    def chosen(name: str) -> None:

        if state.ended:
            resume(app, source.folder, state, Changes(swaps={seat: name}))
        else:
            assert session
            app.show(ProgressDialog(f"Preparing {name}", partial(swap_node, session, seat, name)))

    choose_node(app, state, seat, state.node_of(state.seats[seat]), chosen)


def choose_node(app: Shell, state: State, seat: str, seated: str, then: Callable[[str], object]) -> None:
    nodes = state.nodes | {name: node.info for name, node in load_config().nodes.items()}
    choices = {LOCAL: Choice(LOCAL, LOCAL, "the embedded model")}
    for name, node in nodes.items():
        choices[name] = Choice(name, name, " · ".join(filter(None, (node.family, node.model))))
    choices[LOCAL] = choices.pop(LOCAL)
    choices.pop(seated, None)
    if not choices:
        raise Refused("There is no other node; add one with `swarm-tui init`.")
    app.ask(Chooser(f"Seat another node for {seat}", list(choices.values())), then)
