"""One attempt at a step: call the node under its timeouts, and judge what came back."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_jsonable_python

from swarm_tui.domain.events import CallEnded, Failure
from swarm_tui.domain.forms import Form, Malformed
from swarm_tui.domain.node import Completion, FailureKind, Node, NodeError, Request
from swarm_tui.domain.usage import Usage, estimate_tokens
from swarm_tui.engine.live import Stream
from swarm_tui.text.masking import mask_secrets
from swarm_tui.text.plain import plain

LONGEST_ATTEMPT_SECONDS = 20 * 60
_ERROR_CHARS = 2_000
_FAILED_REPLY_CHARS = 64_000


@dataclass
class Trial:
    node: Node
    request: Request
    form: Form[Any]
    stream: Stream
    secrets: set[str]
    _began: float = field(default_factory=time.monotonic)

    async def run(self) -> CallEnded:
        try:
            completion = await self._call()
            if completion.text is not None:
                self.stream.replace_text(completion.text)
        except NodeError as error:
            return self.failed(error.kind, str(error), error.retry_after, Completion(usage=error.usage))
        reply = self.stream.read()[1]
        if len(reply) < self.form.shortest:
            problem = (
                f"replied with under {self.form.shortest} characters" if reply else "replied with no text"
            )
            return self.failed("empty", problem, completion=completion)
        try:
            value = self.form.parse(reply)
        except Malformed as error:
            return self.failed("unparseable", str(error), completion=completion)
        return self._ended(
            completion,
            value=None if value == reply else to_jsonable_python(value),
            shown=self.stream.draft().text if self.form.draft else None,
        )

    def failed(
        self,
        kind: FailureKind,
        error: str,
        retry_after: float | None = None,
        completion: Completion | None = None,
    ) -> CallEnded:
        error = mask_secrets(plain(error), self.secrets).strip()
        if len(error) > _ERROR_CHARS:  # the start has the cause, and the end has the tail of stderr
            error = f"{error[: _ERROR_CHARS // 4]} … {error[-_ERROR_CHARS * 3 // 4 :]}"
        return self._ended(
            completion or Completion(), Failure(kind=kind, error=error, retry_after=retry_after)
        )

    async def _call(self) -> Completion:
        loop = asyncio.get_running_loop()
        fixed = self.request.timeout or self.node.timeout
        last_moment = loop.time() + (fixed or LONGEST_ATTEMPT_SECONDS)
        quiet = fixed or self.node.idle_timeout
        timer = asyncio.timeout_at(min(last_moment, loop.time() + quiet))

        def put_off() -> None:
            deadline = min(last_moment, loop.time() + quiet)
            if not timer.expired() and deadline - (timer.when() or 0) > quiet / 100:  # not for every chunk
                timer.reschedule(deadline)

        try:
            async with timer:
                self.stream.on_output = put_off
                return await self.node.call(self.request, self.stream)
        except TimeoutError:
            if fixed or timer.when() == last_moment:
                raise NodeError(
                    f"timed out after {fixed or LONGEST_ATTEMPT_SECONDS:g} s", "timeout"
                ) from None
            raise NodeError(f"timed out after {quiet:g} s without output", "timeout") from None
        finally:
            self.stream.on_output = lambda: None

    def _ended(self, completion: Completion, failure: Failure | None = None, **parsed: Any) -> CallEnded:
        reasoning, reply = self.stream.read()
        return CallEnded(
            step=self.stream.call.step,
            family=completion.family or self.node.info.family,
            model=plain(completion.model) if completion.model else self.node.info.model,
            persona=self.request.persona,
            prompt=self.request.message,
            reply=reply[:_FAILED_REPLY_CHARS] if failure else reply,
            reasoning=reasoning[:_FAILED_REPLY_CHARS] if failure else reasoning,
            usage=self._usage(completion.usage, reasoning + reply),
            seconds=round(time.monotonic() - self._began, 3),
            failure=failure,
            **parsed,
        )

    def _usage(self, usage: Usage | None, output: str) -> Usage | None:
        if usage is None:
            if not output:
                return None
            tokens_in, tokens_out = estimate_tokens(self.request.whole), estimate_tokens(output)
            usage = Usage(input_tokens=tokens_in, output_tokens=tokens_out, tokens_estimated=True)
        if usage.subscription or self.node.info.billing == "subscription":
            return usage.model_copy(update={"subscription": True, "cost_usd": None})
        if usage.cost_usd is not None:
            return usage
        cost = self.node.price(usage.input_tokens, usage.output_tokens)
        return usage.model_copy(update={"cost_usd": cost, "cost_estimated": bool(cost)})
