"""The tables of keys in docs/reference.md."""

from itertools import groupby

from swarm_tui.launch.plan import load_protocol, protocol_names
from swarm_tui.ui.actions import ACTIONS, HEADINGS, Action, act_action, sequel_action


def reference() -> str:
    """Markdown tables of all the default keys, with those of the installed protocols."""
    protocols = [load_protocol(name) for name in protocol_names()]
    actions = [*ACTIONS, *(sequel_action(each) for each in protocols if each.sequel)]
    tables = [(HEADINGS.get(group, group), list(rows)) for group, rows in groupby(actions, lambda a: a.group)]
    for protocol in protocols:
        for pane in dict.fromkeys(kind.pane for kind in protocol.act_kinds):
            acts = [act_action(kind) for kind in protocol.act_kinds if kind.pane == pane]
            tables.append((f"In the {pane.capitalize()} of a {protocol.name}", acts))
    return "\n".join(
        f"### {heading}\n\n| key | action | name |\n|---|---|---|\n" + "".join(map(_table_row, rows))
        for heading, rows in tables
    )


def _table_row(action: Action) -> str:
    keys = " ".join(f"`{key}`" for key in action.keys)
    cells = (keys, action.help.removesuffix("."), f"`{action.id}`")
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"
