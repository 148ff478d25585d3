"""The protocol's own acts that the user can give at the gate where the run holds."""

from swarm_tui.domain.facts import PaneName
from swarm_tui.domain.steering import ActKind
from swarm_tui.engine.controls import why_not
from swarm_tui.ui.source import Source


def offered_acts(source: Source) -> dict[PaneName, list[ActKind]]:
    """By the pane in which their keys work."""
    state, offers = source.state, dict[PaneName, list[ActKind]]()
    if not (state.at_gate and source.steerable) or source.panel_hidden or source.blind:
        return offers
    for kind in state.start.act_kinds:
        targets = sum(kind.kind in item.acts for item in state.shown.items[kind.pane].values())
        if targets >= kind.targets and not why_not(state, kind.kind):
            offers.setdefault(kind.pane, []).append(kind)
    return offers
