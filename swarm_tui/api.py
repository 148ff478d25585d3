"""Running a protocol from Python."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.events import Event
from swarm_tui.domain.narration import narrate
from swarm_tui.domain.protocol import Protocol
from swarm_tui.domain.result import result_json
from swarm_tui.launch.plan import load_protocol, plan_run
from swarm_tui.launch.run_options import RunOptions
from swarm_tui.launch.running import folder_of, run_to_end, start_run

__all__ = ["Refused", "run", "run_async"]


async def run_async(
    protocol: str | Protocol[Any],
    question: str,
    options: Mapping[str, Any] | None = None,
    *,
    log: Callable[[str], object] | None = None,
    **common: Any,
) -> dict[str, Any]:
    """Run and save a protocol as the command would, and return what `--json` prints.

    `options` are the protocol's own, by field name. `common` are those of every run, such as `nodes`,
    `context` and `max_cost`. Raises Refused where the command would exit 2.
    """
    for name in {"nodes", "context"} & common.keys():
        common[name] = (common[name],) if isinstance(common[name], str) else tuple(map(str, common[name]))
    chosen = load_protocol(protocol) if isinstance(protocol, str) else protocol
    session = await start_run(plan_run(chosen, question, options or {}, RunOptions(**common)), attended=False)

    def tell(event: Event) -> None:
        if log:
            for line in narrate(session.state, event):
                log(line.text)

    session.journal.listeners.append(tell)
    return result_json(await run_to_end(session), str(folder_of(session)))


def run(
    protocol: str | Protocol[Any], question: str, options: Mapping[str, Any] | None = None, **common: Any
) -> dict[str, Any]:
    """`run_async`, for a program that has no event loop of its own."""
    return asyncio.run(run_async(protocol, question, options, **common))
