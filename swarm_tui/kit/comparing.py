"""For a protocol whose plain alternative, under --compare, is more than the lead alone."""

from swarm_tui.domain.alternative import Alternative, ask_unseen
