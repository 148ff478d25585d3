"""opencode over ACP. It retries without a word, so its log is watched for the first failure."""

import asyncio
import re

from swarm_tui.nodes.agent.decoders.acp import Session
from swarm_tui.nodes.agent.exchange import Event, Exchange
from swarm_tui.nodes.agent.failures import Failure

_LOGGED_ERROR = re.compile(
    r'message="stream error".* small=false .*?error\.error="?(?:AI_\w+: )?(.*?)"?$', re.M
)


async def converse(exchange: Exchange) -> None:
    talk = asyncio.ensure_future(_OneMessage(exchange).converse())
    logged: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    def watch(_: bytes) -> None:
        if not logged.done() and (found := _LOGGED_ERROR.search(exchange.child.stderr_tail)):
            logged.set_result(found[1])

    exchange.child.on_stderr = watch
    try:
        await asyncio.wait((talk, logged), return_when=asyncio.FIRST_COMPLETED)
        if not talk.done():
            raise Failure(logged.result(), otherwise="cut_off" if exchange.text else "transient")
        talk.result()
    finally:
        talk.cancel()
        await asyncio.gather(talk, return_exceptions=True)


class _OneMessage(Session):
    """After a stream that was cut, opencode starts another message, and may do so for ever."""

    _message: str | None = None

    def update(self, update: Event) -> None:
        if update.get("sessionUpdate") == "agent_message_chunk":
            if self.exchange.text and update.get("messageId") != self._message:
                raise Failure("the stream ended before the reply did", kind="cut_off")
            self._message = update.get("messageId")
        super().update(update)
