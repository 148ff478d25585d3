"""Replies that are still streaming. They are not in the journal yet, so a crash loses them."""

import time
from collections.abc import Callable
from typing import Any, Literal

from swarm_tui import limits
from swarm_tui.domain.forms import Draft, Form
from swarm_tui.domain.node import NodeError
from swarm_tui.domain.run import Call
from swarm_tui.text.loose_json import partial_object
from swarm_tui.text.masking import mask_values
from swarm_tui.text.plain import PlainText, one_line
from swarm_tui.text.reasoning import split_reasoning

Phase = Literal["queued", "held", "waiting", "working", "thinking", "streaming", "backoff"]


class Stream:
    """A step that has been asked and is not settled. It is also the Output that its node writes to."""

    def __init__(
        self, call: Call, form: Form[Any], secrets: Callable[[], set[str]], changed: Callable[[], None]
    ) -> None:
        self.call = call
        self.node = call.seat.node
        self.phase: Phase = "queued"
        self.detail = ""
        """What a node that cannot stream says that it is doing."""
        self.since = time.time()
        """When the attempt, or the wait before it, began."""
        self.until: float | None = None
        """When a back-off ends."""
        self.version = 0
        """Goes up with every change."""
        self.on_output: Callable[[], None] = lambda: None
        self._form, self._secrets, self._changed = form, secrets, changed
        self._clear()

    def enter(self, phase: Phase, node: str, seconds: float | None = None) -> None:
        self.phase, self.node, self.since, self.detail = phase, node, time.time(), ""
        self.until = self.since + seconds if seconds else None
        if phase == "waiting":
            self._clear()
        self._touch()

    def text(self, chunk: str) -> None:
        self._take(self._reply, chunk, "streaming")

    def reasoning(self, chunk: str) -> None:
        self._take(self._reasoning, chunk, "thinking")

    def working(self, detail: str = "") -> None:
        self.detail = one_line(mask_values(detail, self._secrets()), 80)
        if self.phase == "waiting":
            self.phase = "working"
        self.on_output()
        self._touch()

    def replace_text(self, text: str) -> None:
        self._reply, self._size = PlainText(), 0
        self.text(text)

    def read(self) -> tuple[str, str]:
        """The reasoning and the reply so far, safe to show."""
        thoughts, reply = split_reasoning(self._reply.text)
        reasoning = "\n\n".join(filter(None, (self._reasoning.text.strip(), thoughts)))
        return mask_values(reasoning, self._secrets()), mask_values(reply.strip(), self._secrets())

    def draft(self) -> Draft:
        """What to show of the reply so far."""
        reply = self.read()[1]
        if not self._form.draft:
            return Draft(reply)
        try:
            return self._form.draft(partial_object(reply))
        except (AttributeError, LookupError, TypeError, ValueError):  # half a reply can have any shape
            return Draft("")

    def _take(self, gathered: PlainText, chunk: str, phase: Phase) -> None:
        self._size += len(chunk.encode("utf-8", "replace"))
        if self._size > limits.REPLY_BYTES:
            raise NodeError(
                f"cut off at the limit of {limits.REPLY_BYTES // limits.MIB} MiB a reply", "cut_off"
            )
        gathered.feed(chunk)
        self.phase = phase
        self.on_output()
        self._touch()

    def _clear(self) -> None:
        self._reply, self._reasoning, self._size = PlainText(), PlainText(), 0

    def _touch(self) -> None:
        self.version += 1
        self._changed()
