"""opencode over ACP, which says nothing of its retries and calls a reply that was cut off complete.

So its log is watched for the first error, and its own HTTP server is asked how each step ended. That
server also has the whole text, which may come over ACP later than the end of its step.
"""

import asyncio
import re

import httpx

from swarm_tui.nodes.agent.decoders.acp import Session
from swarm_tui.nodes.agent.exchange import Event, Exchange, dig, total
from swarm_tui.nodes.agent.failures import CliError
from swarm_tui.nodes.prices import price_of

_LOGGED_ERROR = re.compile(
    r'message="stream error".* small=false .*?error\.error="?(?:AI_\w+: )?(.*?)"?$', re.M
)
_POLL_SECONDS = 5.0


async def converse(exchange: Exchange) -> None:
    session = _OpencodeSession(exchange)
    tasks = [
        asyncio.ensure_future(job()) for job in (session.converse, session.watch_log, session.watch_steps)
    ]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        next(task for task in tasks if task.done()).result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    if steps := await session.checked_steps():
        exchange.settle(_text_of(steps[-1]))
        await _count(exchange, [step["info"] for step in steps])


def _text_of(step: Event) -> str:
    parts = step.get("parts") or ()
    return "".join(dig(part, "text") or "" for part in parts if dig(part, "type") == "text")


async def _count(exchange: Exchange, steps: list[Event]) -> None:
    """ACP gives the tokens of the last step alone."""
    counts = [step.get("tokens") for step in steps]
    read = sum(total(count, "input") + total(dig(count, "cache"), "read", "write") for count in counts)
    written = sum(total(count, "output", "reasoning") for count in counts)
    exchange.tokens = (read, written) if written else None
    exchange.cached_tokens = sum(total(dig(count, "cache"), "read") for count in counts)
    exchange.cost_usd = sum(step.get("cost") or 0 for step in steps) or None
    if written and not exchange.cost_usd:  # it counts no cost for a paid model that a plan covers
        exchange.subscription = bool(await asyncio.to_thread(price_of, exchange.model, read, written))


class _OpencodeSession(Session):
    _message: str | None = None

    def update(self, update: Event) -> None:
        if update.get("sessionUpdate") == "agent_message_chunk":
            if self.exchange.text and update.get("messageId") != self._message:  # it has started again
                raise CliError("the stream ended before the reply did", kind="cut_off")
            self._message = update.get("messageId")
        super().update(update)

    async def watch_log(self) -> None:
        child, printed = self.exchange.child, asyncio.Event()
        child.on_stderr = printed.set
        while not (found := _LOGGED_ERROR.search(child.stderr_tail)):
            await printed.wait()
            printed.clear()
        raise CliError(found[1], otherwise="cut_off" if self.exchange.text else "transient")

    async def watch_steps(self) -> None:
        """A stream that is cut before any text is asked for again without end."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if self.id and not self.exchange.text:
                await self.checked_steps(limit=2)

    async def checked_steps(self, **query: int) -> list[Event]:
        """Empty if the server cannot be read, so that the answer is kept even then."""
        values = self.exchange.invocation.values
        url = f"http://127.0.0.1:{values['port']}/session/{self.id}/message"
        try:
            # No certificates are loaded, which would hold up the loop, since this is plain HTTP.
            async with httpx.AsyncClient(trust_env=False, verify=False) as client:
                messages = (await client.get(url, params=query, auth=("opencode", values["password"]))).json()
            steps = [message for message in messages if dig(message, "info", "role") == "assistant"]
        except (httpx.HTTPError, ValueError, TypeError):
            return []
        for step in steps:
            if (end := dig(step, "info", "finish")) != "tool-calls":
                self.exchange.check_finish(end)
        return steps
