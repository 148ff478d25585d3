"""Cutting a document into slides that cannot overflow. Widths are Arial's, guessed a little high."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from swarm_tui.library.export import blocks as shape
from swarm_tui.library.export.blocks import Block, Span, Spans, column_shares, text_of

# All in points.
BODY_WIDTH, BODY_HEIGHT = 864, 400
INDENT, GAP, LEADING = 28, 7, 1.2
TEXT_SIZE, CODE_SIZE, CELL_SIZE = 18, 14, 14
CELL_MARGIN = 7
_MOST_COLUMNS, _DEEPEST = 8, 4
_WORD = re.compile(r"\n|[^\S\n]+|\S{1,400}")


@dataclass(frozen=True)
class Passage:
    spans: Spans
    depth: int = 0
    """How many lists it is inside of."""
    marker: Literal["bullet"] | int | None = None
    size: int = TEXT_SIZE
    gap: int = GAP
    leads: bool = False
    """A heading, which is not left alone at the foot of a slide."""


@dataclass(frozen=True)
class Grid:
    rows: Sequence[Sequence[Spans]]
    widths: Sequence[float]
    heights: Sequence[float]


@dataclass
class Slide:
    title: str
    passages: list[Passage] = field(default_factory=list)
    figure: Grid | shape.Chart | shape.Lanes | None = None
    """It stands under the passages."""
    used: float = 0
    """The height of the passages."""


def plan(blocks: Iterable[Block], first_title: str) -> list[Slide]:
    deck = _Deck(first_title)
    deck.add(blocks, 0)
    return deck.slides


def wrapped(spans: Spans, size: int, width: float) -> list[Spans]:
    """The lines that the text will take at most. Joined, they give the text again."""
    lines: list[list[Span]] = [[]]
    used, room = 0.0, width / size
    for span in spans:
        for word in _WORD.findall(span.text):
            if used and not word.isspace() and used + _ems(word, span) > room:
                lines.append([])
                used = 0
            for piece in word if _ems(word, span) > room else (word,):
                if used and len(word) > 1 and piece != word and used + _ems(piece, span) > room:
                    lines.append([])
                    used = 0
                lines[-1].append(replace(span, text=piece))
                used += _ems(piece, span)
            if word == "\n":
                lines.append([])
                used = 0
    return [tuple(line) for line in lines]


def _ems(text: str, style: Span) -> float:
    def one(char: str) -> float:
        if not char.isascii():
            return 1.3 if char > "\uffff" else 1.05 if unicodedata.east_asian_width(char) in "WF" else 0.8
        if char == "\t":
            return 6
        if style.code:
            return 0.62
        if char in "MWmw@%":
            return 0.98
        if char in " iljtfr.,:;'!|":
            return 0.33
        return 0.7 if char.isupper() else 0.56

    return sum(map(one, text)) * (1.1 if style.bold else 1)


def _joined(lines: Iterable[Spans]) -> Spans:
    spans: list[Span] = []
    for span in (span for line in lines for span in line):
        if spans and replace(spans[-1], text=span.text) == span:
            span = replace(span, text=spans.pop().text + span.text)
        spans.append(span)
    return (*spans[:-1], *(replace(last, text=last.text.removesuffix("\n")) for last in spans[-1:]))


class _Deck:
    def __init__(self, title: str) -> None:
        self.slides: list[Slide] = []
        self._title, self._fresh = title, True

    def add(self, blocks: Iterable[Block], depth: int) -> None:
        for block in blocks:
            match block:
                case shape.Heading(level=2) if not depth:
                    self._title, self._fresh = text_of(block.spans), True
                case shape.Heading():
                    self._write(Passage(_bold(block.spans), depth, leads=True))
                case shape.Paragraph():
                    self._write(Passage(block.spans, depth))
                case shape.Code():
                    for number, line in enumerate(block.text.expandtabs(4).split("\n")):
                        spans = (Span(line or " ", code=True),)
                        self._write(Passage(spans, depth, size=CODE_SIZE, gap=0 if number else GAP))
                case shape.Listing():
                    self._list(block, min(depth + 1, _DEEPEST))
                case shape.Quote():
                    self.add(block.blocks, min(depth + 1, _DEEPEST))
                case shape.Table():
                    self._table(block)
                case shape.Chart() | shape.Lanes():
                    self._with_room(BODY_HEIGHT * 0.7).figure = block

    def _list(self, listing: shape.Listing, depth: int) -> None:
        for number, item in enumerate(listing.items, listing.first_number or 0):
            opening = item[0] if item and isinstance(item[0], shape.Paragraph) else None
            passage = Passage(opening.spans if opening else (), depth, "bullet")
            self._write(passage if listing.first_number is None else replace(passage, marker=number))
            self.add(item[1:] if opening else item, depth)

    def _write(self, passage: Passage) -> None:
        """A short passage moves to the next slide whole, and a long one runs over to it."""
        lines = wrapped(passage.spans, passage.size, BODY_WIDTH - INDENT * passage.depth)
        pitch = passage.size * LEADING
        while lines:
            together = len(lines) + 2 if passage.leads else len(lines)
            slide = self._with_room(passage.gap + pitch * (together if together <= 6 else 3))
            fitting = min(len(lines), max(1, int((BODY_HEIGHT - slide.used - passage.gap) / pitch)))
            slide.passages.append(replace(passage, spans=_joined(lines[:fitting])))
            slide.used += passage.gap + pitch * fitting
            lines, passage = lines[fitting:], replace(passage, marker=None)

    def _table(self, table: shape.Table) -> None:
        widths = [BODY_WIDTH * share for share in column_shares(table)]
        head, rows = [*map(_bold, table.rows[0])], table.rows[1:]
        head_height, *heights = (_row_height(row, widths) for row in (head, *rows))
        if len(widths) > _MOST_COLUMNS or head_height + max(heights, default=0) > BODY_HEIGHT - GAP:
            for row in rows or [[() for _ in head]]:  # it cannot be a table on a slide, so it becomes a list
                for column, (name, cell) in enumerate(zip(head, row, strict=True)):
                    self._write(Passage((*name, Span(": "), *cell), 2 if column else 1, "bullet"))
            return
        while True:
            slide = self._with_room(GAP + head_height + sum(heights[:1]))
            room, count = BODY_HEIGHT - slide.used - GAP - head_height, min(1, len(rows))
            while count < len(rows) and sum(heights[: count + 1]) <= room:
                count += 1
            slide.figure = Grid([head, *rows[:count]], widths, [head_height, *heights[:count]])
            rows, heights = rows[count:], heights[count:]
            if not rows:
                return

    def _with_room(self, height: float) -> Slide:
        if self._fresh or self.slides[-1].figure or self.slides[-1].used + height > BODY_HEIGHT:
            self.slides.append(Slide(self._title if self._fresh else f"{self._title} (continued)"))
            self._fresh = False
        return self.slides[-1]


def _bold(spans: Spans) -> Spans:
    return tuple(replace(span, bold=True) for span in spans)


def _row_height(row: Sequence[Spans], widths: Sequence[float]) -> float:
    lines = (
        wrapped(cell, CELL_SIZE, width - 2 * CELL_MARGIN) for cell, width in zip(row, widths, strict=True)
    )
    return max(map(len, lines)) * CELL_SIZE * LEADING + CELL_MARGIN + 2
