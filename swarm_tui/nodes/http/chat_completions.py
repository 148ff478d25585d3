"""OpenAI's chat completions, which most other servers speak too."""

import zlib
from collections.abc import Mapping, Set
from typing import ClassVar

from swarm_tui.domain.node import Request
from swarm_tui.nodes.families import family_of
from swarm_tui.nodes.finish_reasons import is_known_bad
from swarm_tui.nodes.http.schemas import strict
from swarm_tui.nodes.http.wire import (
    CACHE_CONTROL,
    Json,
    Reply,
    Wire,
    is_worth_caching,
    opening,
    present,
    string,
)


class ChatCompletions(Wire):
    path = "/chat/completions"
    optional: ClassVar[Mapping[str, str]] = {
        "schema": r"response.?format|schema|structured.output",
        "effort": r"reasoning|effort|thinking",
        "temperature": r"temperature",
        "seed": r"\bseed\b",
        "stream_options": r"stream.?options|include_usage",
        "system_role": r"system (?:role|message|prompt)|'system'|developer instruction",
        "cache_mark": r"cache_control|cache_breakpoint",
        "cache_key": r"prompt_cache_key",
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
        if self.provider == "openai" and is_worth_caching(request):  # sends a run's calls to the same cache
            options["cache_key"] = {
                "prompt_cache_key": f"swarm-tui-{zlib.crc32(request.shared.encode(errors='replace')):x}"
            }
        mark = None if "cache_mark" in without else self._cache_mark()
        messages = chat_messages(request, mark, system_role="system_role" not in without)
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
            _read_usage(usage, event.get("timings") or {}, reply)
        for choice in (event.get("choices") or [])[:1]:
            _read_message(choice.get("delta") or choice.get("message") or {}, reply)
            reply.stop_reason = reply.stop_reason or string(choice.get("finish_reason")) or None
            native = string(choice.get("native_finish_reason"))
            if is_known_bad(native):  # a gateway's "stop" may hide it
                reply.stop_reason = native

    def read_whole(self, document: Json, reply: Reply) -> None:
        if not document["choices"]:
            raise ValueError("no choices")
        self.read_event(document, reply)

    def _cache_mark(self) -> Json | None:
        """Other servers find a shared prefix by themselves."""
        family = family_of(self.model)
        if family == "anthropic" or (self.provider == "openrouter" and family == "alibaba"):
            return CACHE_CONTROL
        return {"prompt_cache_breakpoint": {"mode": "explicit"}} if self.provider == "openai" else None


def chat_messages(
    request: Request, cache_mark: Json | None = None, *, system_role: bool = True
) -> list[Json]:
    if not system_role:
        return [{"role": "user", "content": f"{opening(request)}\n\n{request.task}".lstrip()}]
    system = opening(request, cache_mark)
    return [
        *([{"role": "system", "content": system}] if system else []),
        {"role": "user", "content": request.task},
    ]


def _read_usage(usage: Json, timings: Json, reply: Reply) -> None:
    prompt, details = int(usage.get("prompt_tokens") or 0), usage.get("prompt_tokens_details") or {}
    # OpenAI's field, then DeepSeek's, a gateway's for Anthropic, and llama.cpp's.
    cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")
    reply.cached_tokens = int(cached or usage.get("cache_read_input_tokens") or timings.get("cache_n") or 0)
    written = details.get("cache_write_tokens") or usage.get("cache_creation_input_tokens")
    reply.cache_write_tokens = int(written or 0)
    in_cache = reply.cached_tokens + reply.cache_write_tokens
    reply.input_tokens = prompt + in_cache if in_cache > prompt else prompt  # some servers count them apart
    # Gemini counts thinking in the total alone.
    beyond_prompt = int(usage.get("total_tokens") or 0) - reply.input_tokens
    reply.output_tokens = max(int(usage.get("completion_tokens") or 0), beyond_prompt)
    if isinstance(cost := usage.get("cost"), int | float):
        reply.cost_usd = float(cost)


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
