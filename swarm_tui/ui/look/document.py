"""What a page of the reader shows."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from swarm_tui.text.plain import plain

if TYPE_CHECKING:
    from swarm_tui.domain.facts import Tone

Form = Literal["markdown", "verbatim", "heading"]

BLOCK_LINES = 20
"""A long listing, list or plain text is cut into blocks of about this many lines."""


@dataclass(frozen=True)
class Part:
    text: str
    form: Form = "verbatim"
    tone: Tone = "plain"


@dataclass(frozen=True)
class Document:
    key: str
    """Identifies the document. The page keeps its scroll position while this is unchanged."""
    title: str
    parts: tuple[Part, ...]
    note: str = ""
    """Shown after the title."""
    seat: str | None = None
    step: str | None = None
    growing: bool = False
    node: str | None = None
    """The node that wrote it, whose colour the title takes."""
    names: tuple[tuple[str, str], ...] = ()
    """Names to colour wherever they appear, each with its colour."""

    @property
    def text(self) -> str:
        return "\n\n".join(plain(part.text) for part in self.parts if part.text)


class Block(NamedTuple):
    """A piece of a part that can be typeset without the rest."""

    text: str
    form: Form
    tone: Tone = "plain"
    gap: bool = True
    """Whether an empty line follows it."""


def whole_name(name: str) -> re.Pattern[str]:
    """Matches the name as a word, but not as a part of a path or of a longer name."""
    return re.compile(rf"(?<![\w./-]){re.escape(name)}(?![\w/-]|\.\w)")
