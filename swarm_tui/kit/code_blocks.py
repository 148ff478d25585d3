"""For reading the code in a reply: its blocks, and whether it is passed off as present or is proposed."""

from swarm_tui.text.code_blocks import blocks, is_present

__all__ = ["blocks", "is_present"]
