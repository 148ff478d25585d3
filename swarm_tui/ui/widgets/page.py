"""A scrollable view of one document."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.selection import Selection
from textual.strip import Strip

from swarm_tui.ui.look.document import Document, Typesetter
from swarm_tui.ui.look.typesetting import StyledLine
from swarm_tui.ui.widgets.lines import Lines, restyled

# A long text is typeset in slices, between which keys are answered. The first slice is longer.
_FIRST_SLICE_SECONDS, _SLICE_SECONDS, _PAUSE_SECONDS = 0.02, 0.003, 0.002
_STAGGER_SECONDS = 0.05
"""Delay before a stream is rendered, so that a key press never waits for both it and the other panes."""


class Page(Lines):
    def __init__(self, document: Document | None = None) -> None:
        super().__init__()
        self.document = document
        self._typesetter: Typesetter | None = None
        self._lines: list[StyledLine] = []
        self._carrying_on = False
        self._selecting: tuple[Selection | None, bool] = None, False
        self._match: int | None = None
        self._title = Text()

    def set_title(self, title: Text) -> None:
        if title != self._title:
            self._title = self.border_title = title

    def show(self, document: Document) -> None:
        old, self.document = self.document, document
        if not old or old.key != document.key:
            self._typesetter, self._match, self._lines = None, None, []
            self.refresh()
            self.go_to(0)
            self.following = document.growing
        if not self._typesetter or self._typesetter.colours != self.app.colours:
            self._typeset()
        elif document != old and document.growing:
            self._typeset_in(_STAGGER_SECONDS)
        elif document != old:
            self._typeset()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._typeset())

    def on_resize(self) -> None:
        self._typeset()
        if self._match is not None and self.needle:
            self._go_to_match(self._match)

    def _typeset(self, seconds: float = _SLICE_SECONDS) -> None:
        if not self.document or not self.size.width:
            return
        setter, width, colours = self._typesetter, self.text_width, self.app.colours
        if not setter or (setter.width, setter.colours) != (width, colours):
            setter = self._typesetter = Typesetter(width, colours)
            seconds = seconds if self.following else max(seconds, _FIRST_SLICE_SECONDS)
        lines = setter.lines(self.document, seconds)
        if setter.behind:
            self._typeset_in(_PAUSE_SECONDS)
            if self._lines and (self.following or len(lines) < len(self._lines)):
                return  # keep the current content and scroll position
        old, self._lines = self._lines, lines
        pairs = takewhile(
            lambda pair: pair[0] is pair[1] or pair[0] == pair[1], zip(old, self._lines, strict=False)
        )
        self.set_length(len(self._lines), same=len(list(pairs)))

    def _typeset_in(self, seconds: float) -> None:
        if not self._carrying_on:
            self._carrying_on = True
            self.set_timer(seconds, self._carry_on)

    def _carry_on(self) -> None:
        self._carrying_on = False
        self._typeset()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.following = bool(self.document and self.document.growing) and new_value >= self.max_scroll_y

    def line(self, y: int) -> Sequence[Segment]:
        return self._lines[y] if y < len(self._lines) else ()

    def prepare_to_paint(self) -> None:
        self._selecting = self.text_selection, self.mouse_hover
        super().prepare_to_paint()

    def render_line(self, y: int) -> Strip:
        strip, y, (selection, hovered) = super().render_line(y), y + self._view[0], self._selecting
        if selection and (span := selection.get_span(y)):
            strip = restyled(strip, span[0], len(strip.text) if span[1] < 0 else span[1], Style(reverse=True))
        return strip.apply_offsets(0, y) if hovered or selection else strip

    def on_enter(self) -> None:
        self.refresh()  # selection offsets are computed only for the page under the mouse

    def get_selection(self, selection: Selection) -> tuple[str, str] | None:
        return selection.extract("\n".join(line.text.rstrip() for line in self._lines)), "\n"

    def move_to_end(self, bottom: bool) -> None:
        self._typeset(math.inf)
        super().move_to_end(bottom)

    def matches(self) -> Iterator[int]:
        document, number = self.document and self.document.key, 0
        while self.document and self.document.key == document and self._go_to_match(number):
            yield number
            number += 1

    def _go_to_match(self, number: int) -> bool:
        if self._typesetter and self._typesetter.behind:
            self._typeset(math.inf)
        matches = [y for y, line in enumerate(self._lines) if self.needle in line.text.lower()]
        if found := number < len(matches):
            self._match = number
            self.go_to(matches[number] - self.size.height // 3)
            self.following = False
        return found
