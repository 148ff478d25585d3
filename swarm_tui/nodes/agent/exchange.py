"""What a decoder works with: one running CLI, and the answer as far as it has come."""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from swarm_tui import limits
from swarm_tui.domain.node import NodeError, Output
from swarm_tui.nodes.agent.failures import CliError
from swarm_tui.nodes.agent.invocation import Invocation
from swarm_tui.nodes.finish_reasons import unfinished
from swarm_tui.nodes.process import Child, exit_error

Event = dict[str, Any]
_KEPT_NOISE = 1000
_EXIT_SECONDS = 5.0
_LAST_FINISH_REASON = re.compile(r'finish_reasons":\s*\[[^\]]*?"([^"]*)"\s*\]')


@dataclass
class Exchange:
    child: Child
    invocation: Invocation
    output: Output

    model: str | None = None
    tokens: tuple[int, int] | None = None
    """Input, with what was cached, and output."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    warnings: list[str] = field(default_factory=list)
    cost_usd: float | None = None
    subscription: bool | None = None
    _said: list[str] = field(default_factory=list)
    _noise: str = ""

    @property
    def text(self) -> str:
        """The reply since the last use of a tool. Earlier text is commentary, and not the answer."""
        return "".join(self._said)

    def say(self, chunk: str) -> None:
        if chunk:
            self._said.append(chunk)
            self.output.text(chunk)

    def settle(self, text: str) -> None:
        """Take the CLI's own final text over what was streamed."""
        if not self._said:
            self.say(text)
        elif text:
            self._said = [text]

    def use_tool(self, name: str) -> None:
        if self._said:
            self.output.text("\n\n")
            self._said = []
        self.output.working(f"using {name}")

    def check_finish(self, reason: object) -> None:
        """Raise NodeError unless the provider's reason for ending the reply is known to be good."""
        if reason and (error := unfinished(str(reason))):
            raise error

    async def exit_status(self) -> int | None:
        """Waits briefly, for a CLI that leaves some details only as it exits. None if it is still running."""
        with suppress(TimeoutError):
            return await asyncio.wait_for(self.child.wait(), _EXIT_SECONDS)
        return None

    async def check_traced_finish(self) -> None:
        """For a CLI that gives the finish reason only in the OpenTelemetry file that its adapter asks for."""
        with suppress(OSError):
            trace = await asyncio.to_thread(
                (self.invocation.scratch / "trace.json").read_text, "utf-8", "replace"
            )
            if reasons := _LAST_FINISH_REASON.findall(trace):
                self.check_finish(reasons[-1])

    def send(self, event: Event, *, close: bool = False) -> None:
        line = json.dumps(event, ensure_ascii=False) + "\n"
        self.child.write(line.encode(errors="replace"), close=close)

    def send_text(self, text: str) -> None:
        self.child.write(text.encode(errors="replace"), close=True)

    async def events(self) -> AsyncIterator[Event]:
        """Each line that is a JSON object. Other lines are notices, kept in case they explain a failure."""
        noise = 0
        async for line in self.child.lines():
            if (event := parse_object(line)) is not None:
                self.output.working()
                yield event
                continue
            self._noise = f"{self._noise}\n{line}"[-_KEPT_NOISE:]
            if (noise := noise + len(line) + 1) > limits.REPLY_BYTES:
                most = limits.REPLY_BYTES // limits.MIB
                raise NodeError(f"printed over the limit of {most} MiB that is no part of a reply", "cut_off")

    async def ended_early(self) -> CliError:
        """Why the stream ended without its final event."""
        status = await self.child.wait()
        said = f"{self._noise}\n{self.child.stderr_tail}".strip()
        if status:
            return CliError(exit_error(status, said), exit_status=status)
        how = "ended before its answer did"
        return CliError(f"{how}: {said}" if said else how, otherwise="cut_off" if self._said else "empty")


def parse_object(text: str) -> Event | None:
    try:
        value = json.loads(text) if text.lstrip().startswith("{") else None
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def dig(value: Any, *keys: str) -> Any:
    """The value at that path, or None. CLIs add, drop and null fields between versions."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def total(counts: Any, *keys: str) -> int:
    return sum(count for key in keys if isinstance(count := dig(counts, key), int))
