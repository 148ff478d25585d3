"""A program that reads the prompt and prints the reply."""

from swarm_tui.nodes.agent.exchange import Exchange


async def converse(exchange: Exchange) -> None:
    exchange.send_text(exchange.invocation.message)
    exchange.output.working("waiting for its answer")
    async for chunk in exchange.child.text():
        exchange.say(chunk)
    if await exchange.child.wait():
        raise await exchange.ended_early()
