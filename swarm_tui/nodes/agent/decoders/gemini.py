"""Gemini CLI's stream-json."""

import re

from swarm_tui.nodes.agent.exchange import Event, Exchange, dig, total
from swarm_tui.nodes.agent.failures import CliError

# Gemini CLI sends any file that follows an @, unless a backslash comes first. A diff's @@ names none.
_AT_SIGN = re.compile(r"(?<!\\)@(?!@?(?: |$))", re.MULTILINE)
_ABOUT_AT_SIGNS = "\n\n(Above, a backslash before an at sign is only an escape. Leave it out when you quote.)"
_STATUS_OF_EXIT = {status % 256: status for status in (400, 401, 403, 429, 500, 502, 503, 504)}


async def converse(exchange: Exchange) -> None:
    message, escapes = _AT_SIGN.subn(r"\\@", exchange.invocation.message)
    exchange.send_text(message + _ABOUT_AT_SIGNS if escapes else message)
    last_error = ""
    async for event in exchange.events():
        match event:
            case {"type": "init", "model": str(model)}:
                exchange.model = model
            case {"type": "message", "role": "assistant", "content": str(text)}:
                exchange.say(text)
            case {"type": "tool_use"}:
                exchange.use_tool(str(event.get("tool_name")))
            case {"type": "error", "message": str(said)}:
                last_error = said
            case {"type": "result"}:
                _count(exchange, event.get("stats") or {})
                if event.get("status") == "success":
                    await exchange.exit_status()
                    return await exchange.check_traced_finish()
                raise await _failure(exchange, dig(event, "error", "message") or last_error or "it failed")
    raise await exchange.ended_early()


def _count(exchange: Exchange, stats: Event) -> None:
    read = total(stats, "input_tokens")
    # Only the total includes thinking, which is billed as output.
    if written := max(total(stats, "output_tokens"), total(stats, "total_tokens") - read):
        exchange.tokens = read, written
        exchange.cached_tokens = total(stats, "cached")
    if models := stats.get("models"):  # a small one may have been asked first, to pick the model
        exchange.model = max(models, key=lambda name: total(models[name], "output_tokens"))


async def _failure(exchange: Exchange, said: str) -> CliError:
    """No event has the HTTP status, but the exit status is that number modulo 256."""
    status = await exchange.exit_status() or 0
    clues = " ".join(re.findall(r"\w+Error", exchange.child.stderr_tail))
    return CliError(said, _STATUS_OF_EXIT.get(status), clues=clues)
