"""A run inside a run, so that one protocol can hold another, as eval holds a debate for each question."""

from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Any

from pydantic import JsonValue

from swarm_tui.domain.facts import Fact
from swarm_tui.domain.forms import PROSE, Form
from swarm_tui.domain.protocol import Protocol
from swarm_tui.domain.run import OFFER_ANSWERS, Call, GateActs, Reply, Run, Stop
from swarm_tui.domain.seat import Seat
from swarm_tui.domain.setup import Setup
from swarm_tui.host.plugins import PROTOCOLS, load_plugin


def protocol_named(name: str) -> Protocol[Any]:
    """An installed protocol, built in or not."""
    protocol: Protocol[Any] = load_plugin(PROTOCOLS, name)
    return protocol


class NestedRun(Run):
    """Its steps are the outer run's, under a prefix. It shows nothing of its own, and waits at no gate."""

    def __init__(self, outer: Run, prefix: str, section: tuple[str, ...], question: str) -> None:
        self.id, self.started_at = outer.id, outer.started_at
        self.replies: dict[str, Reply[Any]] = {}
        self._outer, self._prefix, self._section, self._question = outer, prefix, section, question
        self._asked: list[Call] = []

    @property
    def setup(self) -> Setup:
        return self._outer.setup.model_copy(update={"question": self._question, "material": None})

    @property
    def asked(self) -> Sequence[Call]:
        return self._asked

    def seat(self, *seats: Seat) -> None:
        self._outer.seat(*seats)

    async def ask(self, call: Call, form: Form[Any] | None = None) -> Reply[Any]:
        self._asked.append(call)
        outer_call = replace(call, step=self._key(call.step), section=(*self._section, *call.section))
        reply = self.replies[call.step] = await self._outer.ask(outer_call, form or PROSE)
        return reply

    async def effect(self, key: str, name: str, arguments: JsonValue) -> JsonValue:
        return await self._outer.effect(self._key(key), name, arguments)

    def record(self, key: str, *facts: Fact) -> None:
        pass

    async def gate(
        self,
        name: str,
        title: str,
        after: int | None = None,
        asks: str = "",
        unanswered: Stop | None = None,
        answered_by: Container[str] = OFFER_ANSWERS,
    ) -> GateActs:
        return GateActs(())

    def shuffled(self, key: str, things: Sequence[Any]) -> list[Any]:
        return self._outer.shuffled(self._key(key), things)

    def _key(self, key: str) -> str:
        return f"{self._prefix}/{key}"
