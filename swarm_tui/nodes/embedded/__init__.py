"""A GGUF model that runs on this machine, with no key and no other program."""

from swarm_tui.nodes.embedded.node import EmbeddedNode
from swarm_tui.nodes.embedded.sources import BUILT_IN, DEFAULT_MODEL

__all__ = ["BUILT_IN", "DEFAULT_MODEL", "EmbeddedNode"]
