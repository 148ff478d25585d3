"""What an entry point in `swarm_tui.importers` names: a way from another tool's files to a journal."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from swarm_tui.domain.events import Event


class Source(ABC):
    """A folder that may hold a run. Paths count from it, and links in it are not followed."""

    named: str | None
    """The file in it that the user named, if they did not name a folder."""

    @abstractmethod
    def names(self, folder: str = "") -> list[str]:
        """Of the plain files there, sorted."""

    def folders(self, folder: str = "") -> list[str]:
        """Of the folders there, sorted."""
        return []

    @abstractmethod
    def text(self, path: str) -> str | None:
        """None if there is no such plain file. Raises Refused if it is there, but no text."""

    @abstractmethod
    def json(self, path: str) -> Any:
        """Raises Refused, with the line, if it is no JSON."""

    @abstractmethod
    def modified(self, path: str) -> float: ...


Importer = Callable[[Source], Sequence[Event] | None]
"""Returns None for a folder of another kind, and raises Refused for one of its own that it cannot read."""
