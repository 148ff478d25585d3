"""The Log: the run in words, as a tree of sections. A line is only drawn when it comes into sight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import overload

from rich.text import Text

from swarm_tui.domain.facts import Line
from swarm_tui.domain.narration import narrate
from swarm_tui.domain.plain import one_line
from swarm_tui.domain.state import State
from swarm_tui.ui.look.glyphs import TONE_MARKS
from swarm_tui.ui.run.seats import seat_colour
from swarm_tui.ui.widgets.lines import Row, Rows

_LONGEST_LINE = 400


@dataclass(frozen=True, slots=True)
class Entry:
    section: tuple[str, ...]
    line: Line | None = None
    """None for the section's heading."""
    at: float = 0.0


class Tree:
    """Entries in the order of the tree, although sections that run side by side write in turn."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.entries: list[Entry] = []
        self._told = 0
        self._sections: set[tuple[str, ...]] = {()}

    def catch_up(self) -> None:
        events, self._told = self.state.events[self._told :], len(self.state.events)
        for event in events:
            for line in narrate(self.state, event):
                self._add(Entry(line.section, line, event.at))

    def _add(self, entry: Entry) -> None:
        home = entry.section if entry.line else entry.section[:-1]
        if home not in self._sections:
            self._add(Entry(home))
        self._sections.add(entry.section)
        place = len(self.entries)
        while home and self.entries[place - 1].section[: len(home)] != home:
            place -= 1
        self.entries.insert(place, entry)


class _LazyRows(Sequence[Row]):
    def __init__(self, log: "Log", tree: Tree) -> None:
        self._log, self._tree = log, tree

    def __len__(self) -> int:
        return len(self._tree.entries)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | Sequence[Row]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        return Row(str(index), [self._log.text_of(self._tree.entries[index], self._tree.state)])


class Log(Rows):
    def __init__(self, title: str) -> None:
        super().__init__("log", title)
        self.following = True
        self._tree: Tree | None = None

    @property
    def entry(self) -> Entry | None:
        return self._tree.entries[self.cursor] if self._tree and self._tree.entries else None

    def draw(self, state: State) -> None:
        if not self._tree or self._tree.state is not state:
            self._tree, self.cursor = Tree(state), 0
            self.rows, self._starts = _LazyRows(self, self._tree), ()
        entries, selected = self._tree.entries, self.entry
        self._tree.catch_up()
        if len(entries) + 1 != len(self._starts):
            if self.following:
                self.cursor = max(0, len(entries) - 1)
            while not self.following and selected and entries[self.cursor] is not selected:
                self.cursor += 1
            self._starts = range(len(entries) + 1)
            self.set_length(len(entries))

    def on_resize(self) -> None:
        self.set_length(len(self.rows))

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.following = self.following and new_value >= self.max_scroll_y

    def move(self, by: int) -> None:
        super().move(by)
        self.following = self.cursor >= len(self.rows) - 1

    def row_words(self, index: int) -> str:
        entry = self._tree.entries[index] if self._tree else Entry(("",))
        return entry.line.text if entry.line else entry.section[-1]

    def text_of(self, entry: Entry, state: State) -> Text:
        colours, line = self.app.colours, entry.line
        if not line:
            return Text.assemble(
                " " * (4 + 2 * len(entry.section)), (f"▾ {one_line(entry.section[-1])}", "bold")
            )
        minutes, seconds = divmod(max(0, int(entry.at - state.start.at)), 60)
        when = f"{minutes:2}:{seconds:02}" if minutes < 100 else f"{minutes // 60:4}h"
        words = one_line(line.text, _LONGEST_LINE)
        text = Text(f"{TONE_MARKS[line.tone]} {words}", colours.tone(line.tone))
        if line.seat and words.startswith(line.seat):
            text.stylize(seat_colour(state, line.seat, colours), 2, 2 + len(line.seat))
        return Text.assemble((when, colours.faded), " " * (1 + 2 * len(entry.section)), text)
