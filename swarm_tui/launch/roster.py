"""Which nodes a run seats, and which of them leads."""

import os
from dataclasses import dataclass

from swarm_tui import limits
from swarm_tui.config.loading import Config
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import Node, NodeInfo
from swarm_tui.launch.run_options import RunOptions
from swarm_tui.nodes.agent import adapter_names
from swarm_tui.nodes.kinds import BadNodeTable, build_node
from swarm_tui.text.phrases import suggestion

LOCAL = "local"
"""The default name of the embedded model's node."""
_DEFAULT_SEATS = 3


@dataclass(frozen=True)
class Roster:
    seated: tuple[Node, ...]
    lead: Node
    embedded_only: bool = False
    """True with --local, or when there is no config. A single family is then allowed."""

    @property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(dict.fromkeys((*self.seated, self.lead)))


def choose_roster(config: Config, run_options: RunOptions) -> Roster:
    if run_options.local is not None and (run_options.nodes or run_options.lead):
        raise Refused("--local seats the embedded model alone; leave out either it, or --nodes and --lead.")
    if run_options.local is not None or not (run_options.nodes or config.nodes):
        node = local_node(run_options.local)
        lead = find_node(config, run_options.lead) if run_options.lead not in (None, LOCAL) else node
        return Roster((node,), lead, embedded_only=True)
    if len(run_options.nodes) > limits.NODES:
        raise Refused(
            f"{len(run_options.nodes)} nodes are over the limit of {limits.NODES} in a run; seat fewer."
        )
    by_name: dict[str, Node] = {}
    for node in [find_node(config, name) for name in run_options.nodes] or _default_nodes(config):
        if node.info.name in by_name:
            raise Refused(f"--nodes names {node.info.name!r} twice; name each node once.")
        by_name[node.info.name] = node
    seated = tuple(by_name.values())
    if run_options.lead:
        return Roster(seated, by_name.get(run_options.lead) or find_node(config, run_options.lead))
    return Roster(seated, next((node for node in seated if node.info.premium), seated[0]))


def find_node(config: Config, name: str | None) -> Node:
    """A configured node, an agent CLI by its adapter's name, a catalog's model, or the embedded one."""
    if name in config.nodes:
        return config.nodes[name]
    if name == LOCAL:
        return local_node(None)
    if name in adapter_names():
        try:
            return build_node({"name": name, "agent": name})
        except BadNodeTable as error:
            raise Refused(f"Node {name!r} needs a table in {config.path}: {error}.") from None
    from swarm_tui.config.catalogs import catalog_node  # most runs seat no catalog's model

    if listed := catalog_node(name or ""):
        return listed
    known = list(dict.fromkeys((*config.nodes, *adapter_names(), LOCAL)))
    raise Refused(
        f"There is no node {name!r}{suggestion(name or '', known)}; "
        f"name one of {', '.join(known)}, or add it to {config.path}."
    )


def local_node(model: str | None) -> Node:
    from swarm_tui.nodes.embedded import DEFAULT_MODEL  # slow to import, and most runs do not use it

    model = model or os.environ.get("SWARM_TUI_LOCAL_MODEL") or DEFAULT_MODEL
    try:
        return build_node({"name": LOCAL, "gguf": model})
    except BadNodeTable as error:
        raise Refused(f"The embedded model cannot be {model!r}: {error}.") from None


def built_in_model(saved: NodeInfo) -> str | None:
    """The saved model's name, if it is a built-in one.

    A file path in a journal is not trusted: the user must give it again.
    """
    from swarm_tui.nodes.embedded import BUILT_IN  # as above

    return saved.model if saved.model in BUILT_IN else None


def _default_nodes(config: Config) -> list[Node]:
    """Choose one node of each family before a second of any, preferring premium ones.

    They keep the config's order.
    """
    preferred = sorted(config.nodes.values(), key=lambda node: not node.info.premium)
    first_of_family: dict[str, Node] = {}
    for node in preferred:
        first_of_family.setdefault(node.info.family, node)
    chosen = list(dict.fromkeys((*first_of_family.values(), *preferred)))[:_DEFAULT_SEATS]
    return [node for node in config.nodes.values() if node in chosen]
