"""Chat completions as llama.cpp extends them."""

import re
from collections.abc import Mapping, Set
from typing import ClassVar

from swarm_tui.domain.node import Request
from swarm_tui.nodes.http.chat_completions import ChatCompletions, chat_messages
from swarm_tui.nodes.http.wire import Json, Reply, present

_TEMPERATURE = 0.6
# Small models fall into loops. DRY penalises only the tokens that would lengthen a repeated passage, and so
# spares the names and JSON keys that a plain repetition penalty would distort.
_SAMPLING = {
    "min_p": 0.05,
    "top_k": 40,
    "dry_multiplier": 0.8,
    "dry_allowed_length": 4,
    "dry_penalty_last_n": 512,
}


class LlamaChat(ChatCompletions):
    optional: ClassVar[Mapping[str, str]] = {"system_role": r"system"}

    def body(self, request: Request, without: Set[str]) -> Json:
        messages = chat_messages(request, system_role="system_role" not in without)
        schema = None if request.grammar else request.schema
        return _SAMPLING | present(
            messages=[{**message, "content": _as_text(message["content"])} for message in messages],
            stream=True,
            stream_options={"include_usage": True},
            return_progress=True,
            max_tokens=request.max_tokens,
            temperature=_TEMPERATURE if request.temperature is None else request.temperature,
            seed=None if request.seed is None else request.seed % 2**31,
            grammar=request.grammar or None,
            json_schema=None if schema is None else dict(schema),
        )

    def read_event(self, event: Json, reply: Reply) -> None:
        if (progress := event.get("prompt_progress")) and progress["total"]:
            reply.output.working(f"reading the prompt, {100 * progress['processed'] // progress['total']}%")
        super().read_event(event, reply)


def _as_text(text: str) -> str:
    """llama.cpp would read a quoted marker such as <|im_end|> as the real end of a turn."""
    return re.sub(r"<(\|\w+\|)>", r"< \1>", text)
