"""From a [[node]] table to a node of the kind that its keys select."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from swarm_tui.domain.node import Node
from swarm_tui.host.plugins import NODE_KINDS, load_plugin, plugin_names
from swarm_tui.text.phrases import suggestion
from swarm_tui.text.validation import explain


class BadNodeTable(ValueError):
    """`key` is the key at fault, if one is, so that the message can point at its line."""

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


def build_node(table: Mapping[str, Any]) -> Node:
    selectors = plugin_names(NODE_KINDS)
    present = [key for key in selectors if key in table]
    kinds = {load_plugin(NODE_KINDS, key) for key in present}
    if len(kinds) > 1:
        raise BadNodeTable(f"it has both {' and '.join(present)}, and can have only one", present[-1])
    if not kinds:
        for key in table:
            if hint := suggestion(key, selectors):
                raise BadNodeTable(f"unknown key {key!r}{hint}", key)
        raise BadNodeTable(f"it needs one of the keys {', '.join(sorted(selectors))}")
    kind = kinds.pop()
    try:
        config = kind.Config.model_validate(table)
    except ValidationError as error:
        place = error.errors()[0]["loc"]
        raise BadNodeTable(
            explain(error, kind.Config.model_fields), str(place[0]) if place else None
        ) from None
    node: Node = kind(config)
    return node
