"""For an importer, which turns another tool's files into the events of a journal."""

from collections.abc import Sequence
from typing import Any

from pydantic import JsonValue

from swarm_tui.domain import events
from swarm_tui.domain.facts import Fact
from swarm_tui.domain.importing import Importer, Source
from swarm_tui.domain.node import UNKNOWN_FAMILY, NodeInfo
from swarm_tui.domain.protocol import Protocol
from swarm_tui.domain.seat import Seat
from swarm_tui.domain.setup import Setup
from swarm_tui.domain.usage import Usage, estimate_tokens
from swarm_tui.text.plain import plain
from swarm_tui.text.validation import explain

__all__ = ["UNKNOWN_FAMILY", "ImportedRun", "Importer", "Source", "events", "explain", "plain"]


class ImportedRun:
    """A journal in the making. What the files do not say, such as prompts and costs, stays unknown."""

    def __init__(
        self,
        protocol: Protocol[Any],
        question: str,
        nodes: Sequence[str],
        lead: str,
        options: dict[str, JsonValue],
    ) -> None:
        seated = tuple(NodeInfo(name=name, kind="imported") for name in nodes)
        start = events.RunStarted(
            id="",
            protocol=protocol.name,
            protocol_version=protocol.version,
            unit=protocol.unit,
            options=options,
            setup=Setup(question=question, nodes=seated, lead=NodeInfo(name=lead, kind="imported")),
        )
        self._unit = protocol.unit
        self._events: list[events.Event] = [start]

    def seat(self, *seats: Seat) -> None:
        self._events += [events.Seated(seat=seat) for seat in seats]

    def record(self, key: str, *facts: Fact) -> None:
        self._events.append(events.Recorded(key=key, facts=facts))

    def answer(self, step: str, seat: Seat, round: int, section: str, text: str) -> None:
        usage = Usage(output_tokens=estimate_tokens(text), tokens_estimated=True)
        self._events += [
            events.CallStarted(
                step=step, seat=seat.id, node=seat.node, role=seat.title, round=round, section=(section,)
            ),
            events.CallEnded(step=step, family=UNKNOWN_FAMILY, reply=text, usage=usage),
        ]

    def end_round(self, key: str, number: int, *facts: Fact) -> None:
        self.record(f"{key}/done", *facts)
        reached = events.GateReached(name=key, title=f"after {self._unit} {number}", after=number)
        self._events += [reached, events.GatePassed(name=key)]

    def end(self, at: float, unfinished: str = "") -> list[events.Event]:
        """The whole journal, dated `at`. `unfinished` says why the run cannot count as done."""
        ended = events.RunEnded(status="done")
        if unfinished:
            ended = events.RunEnded(status="interrupted", reason=unfinished, final=True)
        return [event.model_copy(update={"at": at}) for event in (*self._events, ended)]
