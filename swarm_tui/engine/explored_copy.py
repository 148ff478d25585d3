"""What --explore lets an agent CLI read: a copy of the project's view, as a CLI's own tools know no rules."""

import asyncio
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from swarm_tui import limits
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import NodeError
from swarm_tui.host.project import Project, Withheld
from swarm_tui.host.scratch import PREFIX, Scratch

_UP_TO_THE_COPY = re.compile(rf".*/{PREFIX}[^/]*/explored/")


def within_copy(path: str) -> str:
    """A model may name a file by its whole path in a copy."""
    found = _UP_TO_THE_COPY.match(path)
    return path[found.end() :] if found else path


class ExploredCopy:
    """It is made when the first call needs it, and serves the rest of the session."""

    def __init__(self, secrets: Callable[[], set[str]]) -> None:
        self._secrets, self._closed = secrets, threading.Event()
        self._scratch: Scratch | None = None
        self._filling: asyncio.Future[Path] | None = None

    async def folder(self, original: str) -> str:
        if not self._filling:
            project = Project(Path(original), secrets=self._secrets())
            self._filling = asyncio.ensure_future(asyncio.to_thread(self._fill, project))
        try:
            return str(await asyncio.shield(self._filling))
        except (OSError, Refused) as error:
            raise NodeError(f"the folder of --explore could not be copied: {error}", "permanent") from None

    async def close(self) -> None:
        self._closed.set()
        if self._filling:
            await asyncio.gather(self._filling, return_exceptions=True)
        if self._scratch:
            await asyncio.to_thread(self._scratch.remove)
            self._scratch = None

    def _fill(self, project: Project) -> Path:
        self._scratch = Scratch()
        copy, room = self._scratch.path / "explored", limits.EXPLORED_BYTES
        copy.mkdir()
        for name in takewhile(lambda _: not self._closed.is_set(), project.entries):
            with suppress(Withheld):
                text, file = project.text(name), copy / name
                file.parent.mkdir(parents=True, exist_ok=True)
                room -= file.write_bytes(text.encode())
            if room < 0:
                raise Refused(f"its text is over {limits.EXPLORED_BYTES // limits.MIB} MiB; name a subfolder")
        return copy
