"""Lists the nodes found on this machine, for the user to tick those that runs may use."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static

from swarm_tui.text.plain import one_line
from swarm_tui.ui.actions import Action
from swarm_tui.ui.widgets.action_screen import ActionScreen
from swarm_tui.ui.widgets.footer import KeyFooter
from swarm_tui.ui.widgets.lines import Row, Rows

if TYPE_CHECKING:
    from swarm_tui.config.discovery import Found

_INTRODUCTION = (
    "These agent CLIs, keys and servers are on this machine. None is called unless you choose it. "
    "Nodes of two or more makers disagree more usefully.\n"
    "With no node, runs use a small embedded model, which is downloaded once and is not to be trusted."
)


class PickerScreen(ActionScreen):
    KIND = "picker"
    DOUBLE_CLICK = "tick"

    def __init__(self, found: Sequence["Found"], chosen: Callable[[list["Found"]], object]) -> None:
        super().__init__()
        self._found, self._chosen = found, chosen
        self._ticked = {each.name for each in found if each.ready}
        self._list = Rows("found", "Found")

    def compose(self) -> ComposeResult:
        yield Static("Choose your nodes", classes="title")
        yield Static(_INTRODUCTION, classes="aside")
        yield self._list
        yield KeyFooter(self.perform)

    def redraw(self) -> None:
        colours, rows = self.app.colours, []
        for each in self._found:
            box = ("[x] ", colours.good) if each.name in self._ticked else ("[ ] ", colours.faded)
            unready = ("" if each.ready else "  not ready", colours.warning)
            about = self._list.wrapped(Text.assemble((f"    {one_line(each.description)}", colours.faded)), 4)
            rows.append(Row(each.name, [Text.assemble(box, (one_line(each.name), "bold"), unready), *about]))
        self._list.set_rows(rows)
        super().redraw()

    def actions(self) -> list[Action]:
        return [each for each in super().actions() if each.id not in ("search", "next_pane", "previous_pane")]

    def label(self, action: Action) -> str:
        return {"open": f"use {len(self._ticked)} ticked", "back": "use none"}.get(action.id, action.label)

    def do_tick(self) -> None:
        self._ticked ^= {self._list.selected or ""}

    def do_open(self) -> None:
        self._chosen([each for each in self._found if each.name in self._ticked])

    def do_back(self) -> None:
        self._chosen([])
