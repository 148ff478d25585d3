"""Claude Code's stream-json."""

from swarm_tui.nodes.agent.exchange import Event, Exchange, dig, total
from swarm_tui.nodes.agent.failures import CliError

_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


async def converse(exchange: Exchange) -> None:
    exchange.send_text(exchange.invocation.message)
    used_up: Event | None = None
    async for event in exchange.events():
        match event:
            case {"type": "system", "subtype": "init"}:
                exchange.model = event.get("model")
                if event.get("apiKeySource", "none") != "none":
                    exchange.subscription = False
            case {"type": "stream_event", "event": dict(inner)} if not event.get("parent_tool_use_id"):
                _stream(exchange, inner)
            case {"type": "rate_limit_event", "rate_limit_info": dict(limit)}:
                used_up = limit if limit.get("status") == "rejected" else None
            case {"type": "result"}:
                return _finish(exchange, event, used_up)
    raise await exchange.ended_early()


def _stream(exchange: Exchange, event: Event) -> None:
    match event:
        case {"type": "message_start", "message": {"model": str(model)}}:
            exchange.model = model  # an alias may have fallen back to an older model
        case {"content_block": {"type": "tool_use", "name": str(name)}}:
            exchange.use_tool(name)
        case {"delta": {"text": str(text)}}:
            exchange.say(text)
        case {"delta": {"thinking": str(text)}}:
            exchange.output.reasoning(text)
        case {"delta": {"stop_reason": str(reason)}} if reason not in ("tool_use", "pause_turn"):
            # After a stop for length it would ask for the rest, and then give only that as its result.
            exchange.check_finish(reason)


def _finish(exchange: Exchange, result: Event, used_up: Event | None) -> None:
    if usage := result.get("usage"):
        exchange.tokens = total(usage, *_INPUT), total(usage, "output_tokens")
        exchange.cached_tokens = total(usage, "cache_read_input_tokens")
        exchange.cache_write_tokens = total(usage, "cache_creation_input_tokens")
    exchange.cost_usd = result.get("total_cost_usd") or None
    text = str(result.get("result") or "")
    if result.get("is_error"):  # its subtype says "success" even then
        raise CliError(
            text or "; ".join(map(str, result.get("errors") or [result.get("subtype")])),
            status=result.get("api_error_status"),
            resets_at=dig(used_up, "resetsAt"),
            kind="limit" if used_up else None,
            otherwise="cut_off" if exchange.text else "transient",
        )
    exchange.settle(text)
