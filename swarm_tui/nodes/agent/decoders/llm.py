"""llm's plain text. It exits 0 on a stream that was cut, so its log of the call is read as well."""

import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from swarm_tui.nodes.agent.decoders import text
from swarm_tui.nodes.agent.exchange import Event, Exchange, dig, parse_object
from swarm_tui.nodes.agent.failures import CliError

_LOG_TABLES = ("turns", "responses")  # the second in older versions


async def converse(exchange: Exchange) -> None:
    await text.converse(exchange)
    if usage := re.search(r"Token usage: ([\d,]+) input, ([\d,]+) output", exchange.child.stderr_tail):
        exchange.tokens = int(usage[1].replace(",", "")), int(usage[2].replace(",", ""))
    logged = _logged(exchange.invocation.scratch / "log.db")
    response = parse_object(logged.get("response_json") or "")
    exchange.model = logged.get("resolved_model") or dig(response, "model") or logged.get("model")
    end = dig(response, "finish_reason") or dig(response, "stop_reason") or dig(response, "status")
    exchange.check_finish(end)
    if exchange.text.strip() and not end and not exchange.tokens:
        raise CliError("the stream ended with neither a reason nor a token count", kind="cut_off")


def _logged(database: Path) -> Event:
    if database.exists():
        with closing(sqlite3.connect(database)) as connection:
            connection.row_factory = sqlite3.Row
            for table in _LOG_TABLES:
                with suppress(sqlite3.Error):
                    if row := connection.execute(f"select * from {table}").fetchone():
                        return dict(row)
    return {}
