"""Protocols and kinds of node, found through entry points and imported only when used."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from swarm_tui.domain.errors import Refused
from swarm_tui.text.phrases import suggestion

PROTOCOLS = "swarm_tui.protocols"
NODE_KINDS = "swarm_tui.nodes"
_FIRST = ("debate", "ask", "review", "brainstorm", "board", "swarm", "dialectic")


def plugin_names(group: str) -> list[str]:
    """Entry points come in no order that can be relied on, so the usual ones lead and the rest follow."""
    return sorted(_installed(group), key=lambda name: ((*_FIRST, name).index(name), name))


def load_plugin(group: str, name: str) -> Any:
    installed = _installed(group)
    if name not in installed:
        raise Refused(
            f"No installed package provides {name!r}{suggestion(name, installed)}; "
            f"install the plug-in, or use one of {', '.join(installed)}."
        )
    try:
        return installed[name].load()
    except Exception as error:  # a broken plug-in must not take the others down with it
        raise Refused(f"The plug-in {name!r} fails to load ({error}); reinstall or remove it.") from error


@cache
def _installed(group: str) -> dict[str, EntryPoint]:
    return {point.name: point for point in _entry_points().select(group=group)}


_entry_points = cache(entry_points)
"""Each look reads a file of every installed package."""
