"""Lays a document out as lines. Only the blocks that come into view are typeset."""

import re
import time
from bisect import bisect_right
from itertools import accumulate
from typing import TYPE_CHECKING

from rich.text import Text

from swarm_tui.text.plain import plain
from swarm_tui.ui.look.document import BLOCK_LINES, Block, Document, Part
from swarm_tui.ui.look.themes import Colours
from swarm_tui.ui.look.typesetting import StyledLine, typeset

if TYPE_CHECKING:
    from swarm_tui.ui.look.markdown import MarkdownBlocks

_BARE_DIFF = re.compile(r"diff --git |--- \S.*\n\+\+\+ ")
_EMPTY = StyledLine()


class Typesetter:
    """The height of a block is estimated until it is typeset, so line numbers can shift.

    Each method that can shift them takes a line's number, and returns its new one.
    """

    def __init__(self) -> None:
        self.width = 1
        self.colours: Colours | None = None
        self._markdown: dict[int, MarkdownBlocks] = {}
        self._parts: dict[int, tuple[Part, list[Block]]] = {}
        self._blocks: list[Block] = []
        self._lines: dict[Block, list[StyledLine]] = {}
        self._heights: list[int] = []
        self._starts = [0]

    def __len__(self) -> int:
        ends_in_a_gap = bool(self._blocks and self._blocks[-1].gap)
        return max(0, self._starts[-1] - ends_in_a_gap)

    def line(self, y: int) -> StyledLine:
        """Empty unless it has been revealed."""
        index = bisect_right(self._starts, y) - 1
        lines = self._lines.get(self._blocks[index], []) if 0 <= index < len(self._blocks) else []
        offset = y - self._starts[index]
        return lines[offset] if 0 <= offset < len(lines) else _EMPTY

    def set_width(self, width: int, colours: Colours, y: int) -> int:
        if (width, colours) == (self.width, self.colours):
            return y
        self.width, self.colours, self._lines = width, colours, {}
        if not self._blocks:
            return y
        index = self._index_at(y)
        share = (y - self._starts[index]) / max(1, self._heights[index])
        self._heights = [self._height(block) for block in self._blocks]
        if share:
            self._typeset(index)
        self._add_up()
        return self._starts[index] + int(share * self._heights[index])

    def read(self, document: Document, seconds: float) -> bool:
        """Cut the document into blocks. Returns False if `seconds` of CPU time were too few for all of it."""
        blocks: list[Block] = []
        deadline, whole = time.thread_time() + seconds, True
        for place, part in enumerate(document.parts):
            if not part.text:
                continue
            if place not in self._parts or self._parts[place][0] != part:
                if (cut := self._cut(place, part, deadline)) is None:
                    blocks, whole = blocks + self._markdown[place].settled, False
                    break
                self._parts[place] = part, cut
            blocks += self._parts[place][1]
        # While a changed text is parsed again, the old one stays and keeps its place.
        if blocks != self._blocks and (whole or len(blocks) > len(self._blocks)):
            self._lines = {block: self._lines[block] for block in blocks if block in self._lines}
            self._blocks, self._heights = blocks, [self._height(block) for block in blocks]
            self._add_up()
        return whole

    def reveal(self, y: int, above: float, below: float) -> int:
        """Typeset line `y`, and that many lines before it and from it on."""
        if not self._blocks:
            return 0
        index = self._index_at(y)
        at_the_end, offset = y >= len(self), y - self._starts[index]
        height = self._typeset(index)
        offset = height - self._blocks[index].gap if at_the_end else max(0, min(offset, height - 1))
        for place in range(index - 1, -1, -1):
            if above <= offset:
                break
            above -= self._typeset(place)
        for place in range(index + 1, len(self._blocks)):
            if below < height - offset:
                break
            below -= self._typeset(place)
        self._add_up()
        return self._starts[index] + offset

    def _cut(self, place: int, part: Part, deadline: float) -> list[Block] | None:
        text = plain(part.text)
        if part.form == "markdown":
            from swarm_tui.ui.look.markdown import MarkdownBlocks

            cutter = self._markdown.setdefault(place, MarkdownBlocks())
            return cutter.of(f"~~~~~~~~diff\n{text}" if _BARE_DIFF.match(text) else text, deadline)
        lines = text.split("\n")
        return [
            Block(
                "\n".join(lines[start : start + BLOCK_LINES]),
                part.form,
                part.tone,
                gap=part.form == "verbatim" and start + BLOCK_LINES >= len(lines),
            )
            for start in range(0, len(lines), BLOCK_LINES)
        ]

    def _typeset(self, index: int) -> int:
        """Returns the block's height."""
        block, colours = self._blocks[index], self.colours
        assert colours, "set_width comes first"
        if block not in self._lines:
            if block.form == "markdown":
                from swarm_tui.ui.look.markdown import typeset_markdown

                lines = typeset_markdown(block.text, self.width, colours)
            else:
                style = f"bold {colours.accent}" if block.form == "heading" else colours.tone(block.tone)
                lines = typeset(Text(block.text, style), self.width, colours)
            self._lines[block] = lines + [_EMPTY] * block.gap
        self._heights[index] = len(self._lines[block])
        return self._heights[index]

    def _height(self, block: Block) -> int:
        if block in self._lines:
            return len(self._lines[block])
        return 1 + max(block.text.count("\n"), len(block.text) // self.width)

    def _add_up(self) -> None:
        self._starts = list(accumulate(self._heights, initial=0))

    def _index_at(self, y: int) -> int:
        return max(0, min(bisect_right(self._starts, y), len(self._blocks)) - 1)
