"""A finding's lines of the diff, highlighted, and scrolled to the line that it points at."""

from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from rich.syntax import Syntax
from rich.text import Text

from swarm_tui.text.plain import plain
from swarm_tui.ui.widgets.lines import Lines

_GUTTER = 8
"""A pointer, a number in five columns, a space, and the diff's mark."""


class DiffView(Lines):
    def __init__(self) -> None:
        super().__init__()
        self._lines: list[Text] = []
        self._drawn_for: object = None

    def show(self, title: str, file: str, diff: str) -> None:
        drawn_for = (title, diff, self.size, self.app.colours)
        if drawn_for == self._drawn_for:
            return
        self._drawn_for, self.border_title = drawn_for, Text(title)
        rows = plain(diff).split("\n") if diff else []
        self._lines, pointed_at = [], 0
        syntax = Syntax(
            "",
            Syntax.guess_lexer(file),
            theme=self.app.colours.code,
            background_color=self.app.colours.background,
            word_wrap=True,
        )
        for row in rows:
            pointed_at = len(self._lines) if row.startswith(">") else pointed_at
            self._lines += self._wrapped(row, syntax)
        if title and not rows:
            self._lines = [Text("There is no code to show.", self.app.colours.faded)]
        self.set_length(len(self._lines))
        self.refresh()
        self.go_to(max(0, pointed_at - self.size.height // 2))

    def _wrapped(self, row: str, syntax: Syntax) -> list[Text]:
        colours, is_pointed_at = self.app.colours, row.startswith(">")
        code, colour = row[_GUTTER:].expandtabs(4), {"+": colours.good, "-": colours.bad}.get(row[7:8])
        text = Text(code, colour) if colour else syntax.highlight(code)
        text.rstrip()
        gutters = Text(row[:_GUTTER], colour or colours.faded), Text(" " * _GUTTER)
        wrapped = text.wrap(self.app.console, max(4, self.text_width - _GUTTER))
        lines = [Text.assemble(gutters[place > 0], line) for place, line in enumerate(wrapped)]
        for line in lines if is_pointed_at else ():
            line.truncate(self.text_width, pad=True)
            line.stylize(Style(bgcolor=colours.surface, bold=True))
        return lines

    def line(self, y: int) -> Sequence[Segment]:
        return list(self._lines[y].render(self.app.console)) if y < len(self._lines) else ()
