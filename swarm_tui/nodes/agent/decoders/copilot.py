"""GitHub Copilot CLI's JSON lines."""

from contextlib import suppress

from swarm_tui.domain.node import FailureKind
from swarm_tui.nodes.agent.exchange import Event, Exchange, dig, parse_object, total
from swarm_tui.nodes.agent.failures import CliError


async def converse(exchange: Exchange) -> None:
    exchange.send_text(exchange.invocation.message)
    async for event in exchange.events():
        if event.get("type") == "result":
            if event.get("exitCode"):
                break
            await exchange.exit_status()
            _count(exchange)
            return await exchange.check_traced_finish()
        _read(exchange, str(event.get("type")), event.get("data") or {})
    raise await exchange.ended_early()


def _read(exchange: Exchange, kind: str, data: Event) -> None:
    match kind, data:
        case "assistant.turn_start", _ if exchange.text:
            exchange.check_finish("length")  # it is asking for the rest
        case "assistant.message_delta", {"deltaContent": str(text)}:
            exchange.say(text)
        case "assistant.reasoning_delta", {"deltaContent": str(text)}:
            exchange.output.reasoning(text)
        case "assistant.message", _:
            exchange.model = data.get("model") or exchange.model
            exchange.settle(data.get("content") or "")
            for request in data.get("toolRequests") or ():
                exchange.use_tool(str(dig(request, "name")))
        case "model.call_final_result", {"isByok": True}:
            exchange.subscription = False
        case "model.call_failure" | "session.error", _:
            # Fail at its first failed call, since its own retries cannot be turned off.
            raw = str(data.get("errorMessage") or data.get("message") or "a call to the model failed")
            said = dig(parse_object(raw), "message") or raw
            otherwise: FailureKind = "cut_off" if exchange.text else "transient"
            raise CliError(said, data.get("statusCode"), clues=raw, otherwise=otherwise)


def _count(exchange: Exchange) -> None:
    """Token counts are in a file that it writes as it exits."""
    with suppress(OSError):
        report = parse_object((exchange.invocation.scratch / "usage.json").read_text("utf-8", "replace"))
        if used := [dig(model, "usage") for model in (dig(report, "modelMetrics") or {}).values()]:
            read = sum(total(usage, "inputTokens") for usage in used)
            exchange.cached_tokens = sum(total(usage, "cacheReadTokens") for usage in used)
            exchange.tokens = read, sum(total(usage, "outputTokens") for usage in used)
