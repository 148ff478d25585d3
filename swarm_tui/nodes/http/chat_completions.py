"""OpenAI's chat completions, which most other servers speak too."""

from collections.abc import Mapping, Set
from typing import ClassVar

from swarm_tui.domain.node import Request
from swarm_tui.nodes.http.schemas import strict
from swarm_tui.nodes.http.wire import Json, Reply, Wire, present, string


class ChatCompletions(Wire):
    path = "/chat/completions"
    optional: ClassVar[Mapping[str, str]] = {
        "schema": r"response.?format|schema|structured.output",
        "effort": r"reasoning|effort|thinking",
        "temperature": r"temperature",
        "seed": r"\bseed\b",
        "stream_options": r"stream.?options|include_usage",
        "system_role": r"system (?:role|message|prompt)|'system'|developer instruction",
        "usual_limit_name": r"max_completion_tokens",
    }

    def headers(self, key: str | None) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def body(self, request: Request, without: Set[str]) -> Json:
        effort = present(reasoning_effort=self.effort)
        if effort and self.provider == "openrouter":
            effort = {"reasoning": {"effort": self.effort}}
        options: dict[str, Json] = {
            "schema": present(response_format=_response_format(request)),
            "effort": effort,
            "temperature": present(temperature=request.temperature),
            "seed": present(seed=request.seed),
            "stream_options": {"stream_options": {"include_usage": True}},
        }
        if request.persona and "system_role" not in without:
            messages = [
                {"role": "system", "content": request.persona},
                {"role": "user", "content": request.message},
            ]
        else:
            messages = [{"role": "user", "content": request.whole}]
        # OpenAI's newer models take only the new name, and many other servers only the old.
        new_name = (self.provider == "openai") != ("usual_limit_name" in without)
        limit = {"max_completion_tokens" if new_name else "max_tokens": self.max_tokens or request.max_tokens}
        body = present(model=self.model, messages=messages, stream=True, **limit)
        for name, fields in options.items():
            if name not in without:
                body |= fields
        return body

    def read_event(self, event: Json, reply: Reply) -> None:
        reply.model = string(event.get("model")) or reply.model
        if usage := event.get("usage"):
            reply.input_tokens = int(usage.get("prompt_tokens") or 0)
            # Gemini counts thinking in the total alone.
            beyond_prompt = int(usage.get("total_tokens") or 0) - reply.input_tokens
            reply.output_tokens = max(int(usage.get("completion_tokens") or 0), beyond_prompt)
            if isinstance(cost := usage.get("cost"), int | float):
                reply.cost_usd = float(cost)
        for choice in (event.get("choices") or [])[:1]:
            _read_message(choice.get("delta") or choice.get("message") or {}, reply)
            reply.stop_reason = reply.stop_reason or string(choice.get("finish_reason")) or None

    def read_whole(self, document: Json, reply: Reply) -> None:
        if not document["choices"]:
            raise ValueError("no choices")
        self.read_event(document, reply)


def _read_message(message: Json, reply: Reply) -> None:
    if thought := string(message.get("reasoning_content") or message.get("reasoning")):
        reply.output.reasoning(thought)
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    if text := string(content):
        reply.output.text(text)
    if message.get("refusal"):
        reply.stop_reason = "refusal"


def _response_format(request: Request) -> Json | None:
    if request.schema is None:
        return None
    closed = strict(request.schema)
    enforced = closed is not None and closed.get("type") == "object"
    schema = closed if enforced else dict(request.schema)
    return {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema, "strict": enforced}}
