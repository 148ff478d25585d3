"""Antigravity CLI's stream-json, as its release notes and its users describe it."""

from swarm_tui.nodes.agent.exchange import Exchange, dig, total
from swarm_tui.nodes.agent.failures import CliError


async def converse(exchange: Exchange) -> None:
    exchange.send({"event": "user", "message": {"content": exchange.invocation.message}}, close=True)
    async for event in exchange.events():
        match event:
            case {"init": {"model": str(model)}}:
                exchange.model = model
            case {"step_update": {"step_type": "agent_response", "text_delta": str(text)}}:
                exchange.say(text)
            case {"step_update": {"step_type": "tool"} as step}:
                # Its agent has no tools, so the file that says so was not heeded.
                tool = step.get("tool_name") or "a tool"
                raise CliError(f"it used {tool}, although it was given no tools", kind="violation")
            case {"event": "result", "result": dict(result)}:
                if usage := result.get("usage"):
                    exchange.cached_tokens = total(usage, "cache_read_tokens")
                    read = total(usage, "input_tokens") + exchange.cached_tokens
                    exchange.tokens = read, total(usage, "output_tokens")
                if result.get("status") != "SUCCESS":
                    said = dig(result, "error", "message") or result.get("error") or result.get("response")
                    raise await _failure(exchange, str(said or f"it ended as {result.get('status')}"))
                exchange.check_finish(result.get("finished_reason"))  # after a timeout it still says SUCCESS
                return exchange.settle(result.get("response") or "")
    raise await exchange.ended_early()


async def _failure(exchange: Exchange, said: str) -> CliError:
    """After a provider's error it exits with 3, and leaves the details on a line of stderr."""
    await exchange.exit_status()
    return CliError(f"{said} {exchange.child.stderr_tail.partition('AGY_ERROR:')[2].strip()}")
