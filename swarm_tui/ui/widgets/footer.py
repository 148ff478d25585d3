"""The keys that apply now, as many as fit."""

from collections.abc import Callable, Sequence

from rich.cells import cell_len
from textual import events
from textual.content import Content

from swarm_tui.text.plain import one_line
from swarm_tui.ui.widgets.cached import CachedWidget

Hint = tuple[str, str, str]
"""An action's id, its key and its label."""

_ALWAYS = ("back", "help", "quit")


class KeyFooter(CachedWidget):
    ALLOW_SELECT = False

    def __init__(self, perform: Callable[[str], None]) -> None:
        super().__init__()
        self._perform = perform
        self._hints: Sequence[Hint] = ()

    def set_hints(self, hints: Sequence[Hint]) -> None:
        if hints != self._hints:
            self._hints = hints
            self.refresh()

    def _fitting(self) -> list[Hint]:
        hints = list(self._hints)
        optional = [hint for hint in hints if hint[0] not in _ALWAYS]
        while optional and sum(map(_width, hints)) > self.size.width + 1:
            hints.remove(optional.pop())
        return hints

    def render(self) -> Content:
        return Content(" ").join(
            Content.assemble(" ", (one_line(key), "bold $accent"), f" {one_line(label)}")
            for _, key, label in self._fitting()
        )

    def on_click(self, event: events.Click) -> None:
        right = 0
        for hint in self._fitting():
            right += _width(hint)
            if event.x < right:
                self._perform(hint[0])
                return


def _width(hint: Hint) -> int:
    return cell_len(hint[1] + hint[2]) + 3
