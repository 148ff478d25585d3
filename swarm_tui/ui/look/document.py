"""What a page of the reader shows, and how it becomes lines."""

import math
import re
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from rich.text import Text

from swarm_tui.domain.facts import Tone
from swarm_tui.text.plain import plain
from swarm_tui.ui import deferred
from swarm_tui.ui.look.themes import Colours
from swarm_tui.ui.look.typesetting import StyledLine, typeset

if TYPE_CHECKING:
    from swarm_tui.ui.look.markdown import MarkdownLines

_BARE_DIFF = re.compile(r"diff --git |--- \S.*\n\+\+\+ ")


@dataclass(frozen=True)
class Part:
    text: str
    form: Literal["markdown", "verbatim", "heading"] = "verbatim"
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

    @property
    def text(self) -> str:
        return "\n\n".join(plain(part.text) for part in self.parts if part.text)


class Typesetter:
    """Lays a document out as lines, and caches each part's lines until the part changes."""

    def __init__(self, width: int, colours: Colours) -> None:
        self.width, self.colours = width, colours
        self._markdown: dict[int, MarkdownLines] = {}
        self._parts: dict[int, tuple[Part, list[StyledLine]]] = {}
        self.behind = False
        """True if the last call of `lines` ran out of time and returned only the start of the document."""

    def lines(self, document: Document, seconds: float = math.inf) -> list[StyledLine]:
        lines: list[StyledLine] = []
        deadline, self.behind = time.thread_time() + seconds, False
        for place, part in enumerate(document.parts):
            if not part.text:
                continue
            if place not in self._parts or self._parts[place][0] != part:
                text = plain(part.text)
                text = f"~~~~~~~~diff\n{text}" if part.form == "markdown" and _BARE_DIFF.match(text) else text
                if part.form == "markdown" and not self._setter(place).typeset_ahead(text, deadline):
                    self.behind = True
                    return lines + self._setter(place).settled
                self._parts[place] = part, self._draw(place, part, text)
            lines += self._parts[place][1]
            lines += [] if part.form == "heading" else [StyledLine()]
        return lines[:-1]

    def _draw(self, place: int, part: Part, text: str) -> list[StyledLine]:
        colour = self.colours.tone(part.tone)
        if part.form == "heading":
            return typeset(Text(text, f"bold {self.colours.accent}"), self.width, self.colours)
        if part.form == "verbatim":
            return self._verbatim(place, text, colour, part.tone)
        return self._setter(place).of(text)

    def _setter(self, place: int) -> "MarkdownLines":
        return self._markdown.setdefault(place, deferred.MarkdownLines(self.width, self.colours))

    def _verbatim(self, place: int, text: str, colour: str, tone: Tone) -> list[StyledLine]:
        """Wrap plain text. Reasoning can stream for a long time, so finished lines are not wrapped again."""
        kept: list[StyledLine] = []
        old, old_lines = self._parts.get(place, (None, kept))
        if old and (old.form, old.tone) == ("verbatim", tone):
            head, newline, tail = plain(old.text).rpartition("\n")
            if tail and text.startswith(head + newline):
                kept = old_lines[: -len(typeset(Text(tail), self.width, self.colours))]
                text = text[len(head + newline) :]
        return kept + typeset(Text(text, colour), self.width, self.colours)
