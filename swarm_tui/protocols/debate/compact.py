"""The debate's prompts for a small model."""

from collections.abc import Sequence

from swarm_tui.domain.prompt import History, Prompt
from swarm_tui.protocols.debate.panel import Advisor, Debate
from swarm_tui.protocols.debate.quality import Expected


def answer(talk: Debate, advisor: Advisor, expected: Expected, faults: Sequence[str]) -> Prompt | None:
    return None


def note(talk: Debate, parts: tuple[str | History, ...]) -> Prompt | None:
    return None


def synthesis(talk: Debate, parts: tuple[str | History, ...]) -> Prompt | None:
    return None
