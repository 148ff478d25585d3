"""What can be learned about a CLI without calling a model."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Literal

from swarm_tui.domain.node import NodeError
from swarm_tui.nodes.agent.adapter import Adapter
from swarm_tui.nodes.program import CANNOT_RUN, Answered, Program

Account = Literal["signed_out", "subscription", "metered"]
_ACCOUNTS: tuple[Account, ...] = ("signed_out", "subscription", "metered")
_ACCOUNT_SECONDS = 10.0
_FLAG = re.compile(r"--[a-z][\w-]*")


class Prober:
    def __init__(self, adapter: Adapter, program: Program) -> None:
        """`program` is the bare CLI, in the environment that its node gives it."""
        self._adapter = adapter
        self._probe = adapter.probe
        self._program = program

    async def version(self) -> str | None:
        if not self._probe.version:
            return None
        answer = await self._ask(self._probe.version)
        found = re.search(r"\d+(?:\.\d+)+", answer.text)
        return found[0] if found and answer.status == 0 else None

    async def account(self) -> Account | None:
        """None if there is no way to ask, or the answer is not understood."""
        patterns = {account: pattern for account in _ACCOUNTS if (pattern := getattr(self._probe, account))}
        if not self._probe.account or not patterns:
            return None
        question = self._probe.account_input
        until = (
            "|".join(filter(None, (*patterns.values(), self._probe.account_answered))) if question else None
        )
        said = (await self._ask(self._probe.account, question, until, _ACCOUNT_SECONDS)).text
        return next((account for account, pattern in patterns.items() if re.search(pattern, said)), None)

    async def lost_flags(self) -> list[str]:
        """The adapter's flags that the CLI's help no longer names."""
        if not self._probe.help:
            return []
        adapter = self._adapter
        words = [
            *adapter.command,
            *adapter.args,
            *(arg for part in adapter.when.values() for arg in part.args),
        ]
        used = {found[0] for word in words if (found := _FLAG.match(word))}
        listed = _FLAG.findall((await self._ask(self._probe.help)).text)
        return sorted(used.difference(listed, self._probe.unlisted_flags))

    async def lacks_model(self, model: str) -> bool:
        if not self._probe.models:
            return False
        answer = await self._ask(self._probe.models)
        return answer.status == 0 and model not in re.split(r"[\s,()]+", answer.stdout)

    async def agents(self) -> dict[str, str]:
        """A runner's own agents, each with its status."""
        answer = await self._ask(self._probe.agents)
        if answer.status != 0:
            asked = " ".join([*self._program.argv, *self._probe.agents])
            raise NodeError(f"`{asked}` failed; check its installation: {answer.stderr}", "permanent")
        rows = re.findall(
            r"^\s*(\S+)\s.*?\b(authenticated|available|unavailable)\b", answer.stdout, re.MULTILINE
        )
        return dict(rows)

    async def route(self, candidates: list[str]) -> str:
        """The first of `candidates` that the runner can use."""
        listed = await self.agents()
        for name in candidates:
            if listed.get(name, "unavailable") != "unavailable":
                return name
        raise NodeError(
            f"{self._adapter.title} lists no usable agent {' or '.join(candidates)}; "
            "install one and sign in to it, or set this node's via",
            "permanent",
        )

    async def _ask(
        self, args: list[str], question: str = "", until: str | None = None, seconds: float = 30.0
    ) -> Answered:
        answer = await replace(self._program, argv=[*self._program.argv, *args]).ask(question, until, seconds)
        if answer.status in CANNOT_RUN:
            raise NodeError(f"{answer.stderr or 'it cannot start'}; {self._adapter.install}", "permanent")
        return answer


def routes_for(adapter: Adapter, model: str) -> list[str]:
    return next((route.via for route in adapter.routes if fnmatchcase(model, route.model)), [])
