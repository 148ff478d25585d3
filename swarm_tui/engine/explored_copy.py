"""What --explore lets an agent CLI read: a copy of the project's view, as a CLI's own tools know no rules."""

import asyncio
import re
import shutil
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from swarm_tui import limits
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import NodeError
from swarm_tui.host.project import Project, Withheld

_PREFIX = "swarm-tui-explored-"
_UP_TO_THE_COPY = re.compile(rf".*/{_PREFIX}[^/]*/")


def within_copy(path: str) -> str:
    """A model may name a file by its whole path in a copy."""
    found = _UP_TO_THE_COPY.match(path)
    return path[found.end() :] if found else path


class ExploredCopy:
    """It is made when the first call needs it, and serves the rest of the session."""

    def __init__(self, secrets: Callable[[], set[str]]) -> None:
        self._secrets, self._closed = secrets, threading.Event()
        self._copy = ""
        self._filling: asyncio.Future[None] | None = None

    async def folder(self, original: str) -> str:
        if not self._filling:
            project = Project(Path(original), secrets=self._secrets())
            self._filling = asyncio.ensure_future(asyncio.to_thread(self._fill, project))
        try:
            await asyncio.shield(self._filling)
        except (OSError, Refused) as error:
            raise NodeError(f"the folder of --explore could not be copied: {error}", "permanent") from None
        return self._copy

    async def close(self) -> None:
        self._closed.set()
        if self._filling:
            await asyncio.gather(self._filling, return_exceptions=True)
            await asyncio.to_thread(shutil.rmtree, self._copy, ignore_errors=True)

    def _fill(self, project: Project) -> None:
        self._copy, room = tempfile.mkdtemp(prefix=_PREFIX), limits.EXPLORED_BYTES
        for name in takewhile(lambda _: not self._closed.is_set(), project.entries):
            with suppress(Withheld):
                text, file = project.text(name), Path(self._copy, name)
                file.parent.mkdir(parents=True, exist_ok=True)
                room -= file.write_bytes(text.encode())
            if room < 0:
                raise Refused(f"its text is over {limits.EXPLORED_BYTES // limits.MIB} MiB; name a subfolder")
