"""A model behind an HTTP API, in OpenAI's or Anthropic's wire format."""

from swarm_tui.nodes.http.node import HttpNode

__all__ = ["HttpNode"]
