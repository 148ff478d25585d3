"""For an importer, which turns another tool's files into the events of a journal."""

from swarm_tui.domain import events
from swarm_tui.domain.importing import Importer, Source

__all__ = ["Importer", "Source", "events"]
