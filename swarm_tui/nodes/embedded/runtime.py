"""One model's server, shared by every node that names it: who runs when, and what is read only once."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from swarm_tui.domain.node import Completion, NodeError, Output, Request
from swarm_tui.nodes.embedded.call import Call
from swarm_tui.nodes.embedded.server import Server, Settings
from swarm_tui.nodes.embedded.wire import LlamaChat
from swarm_tui.nodes.http.wire import Reply

_TEMPLATE_TOKENS = 48
_DEFAULT_REPLY_TOKENS = 1024
_LEAST_REPLY_TOKENS = 64
_CHARACTERS_WORTH_SHARING = 200

_runtimes: dict[tuple[Settings, asyncio.AbstractEventLoop], "Runtime"] = {}


class Runtime:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._users = 0
        self._starting, self._door = asyncio.Lock(), asyncio.Lock()
        self._one_left = asyncio.Event()
        self._calls: list[Call] = []
        self._shared = ""
        self.server: Server | None = None

    @classmethod
    def join(cls, settings: Settings) -> "Runtime":
        runtime = _runtimes.setdefault((settings, asyncio.get_running_loop()), cls(settings))
        runtime._users += 1
        return runtime

    async def leave(self) -> None:
        self._users -= 1
        if not self._users:
            _runtimes.pop((self._settings, asyncio.get_running_loop()), None)
            async with self._starting:
                if self.server:
                    await self.server.stop()

    async def running(self) -> Server:
        async with self._starting:
            if self.server is None or not self.server.alive:
                if self.server:
                    await self.server.stop()
                self._shared = ""
                self.server = await Server.start(self._settings)
            return self.server

    async def ask(self, request: Request, output: Output) -> Completion:
        server = await self.running()
        call = Call(output, self._calls)
        self._calls.append(call)
        try:
            async with self._door:  # first come, first served
                request, tokens = await _fitted(request, server)
                while not self._has_room(tokens, server):
                    self._one_left.clear()
                    await self._one_left.wait()
                await self._share(request, tokens, server, call)
                call.tokens = tokens
            return await server.endpoint.ask(request, call)
        except NodeError as error:
            error.final = False  # a small model that looped may well not loop with a new seed
            # A reply that reached its length limit has usage, which shows that the server is alive.
            if error.usage is None and error.kind != "permanent" and (how := await server.cause_of_death()):
                raise NodeError(f"the embedded model {how}; the next call starts it again") from None
            raise
        finally:
            self._calls.remove(call)
            self._one_left.set()

    def _has_room(self, tokens: int, server: Server) -> bool:
        """The slots share one window, and if they overfill it they all fail."""
        taken = [call.tokens for call in self._calls if call.tokens]
        return len(taken) < self._settings.slots and sum(taken) + tokens <= server.window

    async def _share(self, request: Request, tokens: int, server: Server, call: Call) -> None:
        """Each slot has a cache of its own. Read the shared text in the first, and copy it to the others."""
        is_new = len(request.shared) >= _CHARACTERS_WORTH_SHARING and request.shared != self._shared
        if not is_new or any(each.tokens for each in self._calls):
            return
        wire = LlamaChat()
        body = wire.body(Request("", "", request.shared, max_tokens=1), set()) | {"id_slot": 0}
        self._shared = request.shared
        with suppress(NodeError):  # it only saves time, and the call itself will meet any fault
            await server.endpoint.send(body, wire, Reply(call.while_reading_for_all()))
            side_by_side = min(len(self._calls), self._settings.slots, server.window // tokens)
            if side_by_side > 1:
                await server.copy_first_slot(range(1, side_by_side))


async def _fitted(request: Request, server: Server) -> tuple[Request, int]:
    """The request fitted to this model's window and tokens, and all the tokens that it may take."""
    prompt = await server.count_tokens(request.whole) + _TEMPLATE_TOKENS
    wanted = request.max_tokens or _DEFAULT_REPLY_TOKENS
    if server.window - prompt < min(wanted, _LEAST_REPLY_TOKENS):
        raise NodeError(
            f"the prompt has {prompt:,} tokens, which leaves no room for a reply in this model's window of "
            f"{server.window:,}; give less context, or seat a model with a larger window",
            "permanent",
        )
    reply = min(wanted, server.window - prompt)
    grammar = request.grammar and await server.respell(request.grammar)
    return replace(request, max_tokens=reply, grammar=grammar), prompt + reply
