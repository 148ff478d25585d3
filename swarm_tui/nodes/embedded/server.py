"""One running llama.cpp server."""

import asyncio
import json
import os
import re
import secrets
import sys
import tempfile
from collections.abc import Iterable
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from swarm_tui.domain.node import NodeError
from swarm_tui.nodes.embedded.cores import thread_count
from swarm_tui.nodes.embedded.download import messages
from swarm_tui.nodes.embedded.spelling import fixed_words, in_tokens, spellings
from swarm_tui.nodes.embedded.wire import LlamaChat
from swarm_tui.nodes.http.endpoint import Endpoint
from swarm_tui.nodes.process import Child, exit_error, spawn

# By default OpenMP's threads spin for milliseconds at every barrier. When another program takes one of
# their cores, they spend their time waiting for each other.
_SHORT_SPIN = {"GOMP_SPINCOUNT": "1000", "KMP_BLOCKTIME": "0"}


@dataclass(frozen=True)
class Settings:
    path: Path
    window: int
    slots: int
    env: frozenset[tuple[str, str]]


class Server:
    def __init__(self, child: Child, url: str, key: str, folder: Path, stack: AsyncExitStack) -> None:
        self.url, self.key = url, key
        self.endpoint = Endpoint(url, LlamaChat(), key)
        self.window = 0
        self._child, self._folder, self._stack = child, folder, stack
        self._exit = asyncio.ensure_future(child.wait())
        stack.callback(self._exit.cancel)
        stack.push_async_callback(self.endpoint.close)

    @classmethod
    async def start(cls, settings: Settings) -> "Server":
        key = secrets.token_urlsafe(24)
        argv = [sys.executable, "-P", str(Path(__file__).with_name("serve.py"))]
        env = {**_SHORT_SPIN, **os.environ, **dict(settings.env)}
        async with AsyncExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="swarm-tui-")))
            child = await stack.enter_async_context(spawn(argv, env))
            told = {"path": settings.path, "window": settings.window, "slots": settings.slots}
            told |= {"key": key, "folder": folder, "threads": thread_count()}
            child.write(json.dumps(told, default=str).encode() + b"\n")
            async with aclosing(messages(child)) as said:
                ready = await anext(said, None)
            if ready is None:
                raise NodeError(_why_not(settings.path, await child.wait(), child.stderr_tail), "permanent")
            server = cls(child, ready["url"], key, folder, stack.pop_all())
        try:
            # A model that was trained on a shorter window gets that one.
            server.window = (await server._json("GET", "/props"))["default_generation_settings"]["n_ctx"]
        except BaseException:
            await server.stop()
            raise
        return server

    @property
    def alive(self) -> bool:
        return not self._exit.done()

    async def count_tokens(self, text: str) -> int:
        return len((await self._json("POST", "/tokenize", {"content": text}))["tokens"])

    async def respell(self, grammar: str) -> str:
        words = fixed_words(grammar)
        told = await self._json("POST", "/tokenize", {"content": "".join(words), "with_pieces": True})
        return in_tokens(grammar, spellings(words, told["tokens"]))

    async def copy_first_slot(self, others: Iterable[int]) -> None:
        """Give other slots what the first has read. The server can only do that through a file."""
        file = {"filename": "slot"}
        try:
            await self._json("POST", "/slots/0?action=save", file)
            for slot in others:
                await self._json("POST", f"/slots/{slot}?action=restore", file)
        finally:
            (self._folder / "slot").unlink(missing_ok=True)

    async def cause_of_death(self) -> str | None:
        """Asked after a failed call. A process closes its sockets a moment before its end is known."""
        await asyncio.wait([self._exit], timeout=0.5)
        if self.alive or self._exit.cancelled():
            return None
        return exit_error(self._exit.result(), self._child.stderr_tail.rpartition("\n")[2])

    async def stop(self) -> None:
        await self._stack.aclose()

    async def _json(self, method: str, path: str, body: object = None) -> Any:
        try:
            content = None if body is None else json.dumps(body).encode()
            response = await self.endpoint.client.request(method, self.url + path, content=content)
            return response.raise_for_status().json()
        except httpx.HTTPError as error:
            raise NodeError(f"the embedded model did not answer ({error!r})") from None


def _why_not(path: Path, status: int, stderr: str) -> str:
    if "libgomp" in stderr:
        return "the embedded model needs the OpenMP library; install the package libgomp1 (or libgomp)"
    if status == -4:
        return "this processor lacks instructions that the embedded model needs; use another kind of node"
    if status == -9 or re.search(r"failed to allocate|bad_alloc|insufficient memory", stderr):
        return f"there is not enough memory for {path}; use a smaller model or context_window"
    found = re.search(r"error loading model[^:\n]*: *(.+)", stderr)
    cause = found[1] if found else exit_error(status, stderr.rpartition("\n")[2])
    return f"cannot load {path} ({cause.strip()[:200]}); delete it and fetch it again, or use another model"
