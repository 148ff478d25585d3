"""The Log pane: the run's events as a tree of sections. A line is rendered only when it becomes visible."""

from dataclasses import dataclass

from rich.text import Text

from swarm_tui.domain.facts import Line
from swarm_tui.domain.narration import narrate
from swarm_tui.domain.state import State
from swarm_tui.text.plain import one_line
from swarm_tui.ui.look.document import whole_name
from swarm_tui.ui.look.glyphs import TONE_MARKS
from swarm_tui.ui.run.seats import node_colours, seat_colour
from swarm_tui.ui.source import Source
from swarm_tui.ui.widgets.lines import LazyRows, Row, Rows

_LONGEST_LINE, _EVENTS_A_SLICE = 400, 2_000


@dataclass(frozen=True, slots=True)
class Entry:
    section: tuple[str, ...]
    line: Line | None = None
    """None for the section's heading."""
    at: float = 0.0
    moment: int = 0


class Tree:
    """Keeps entries grouped by section, even when the events of concurrent sections are interleaved."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.entries: list[Entry] = []
        self._events_read, self._last_event_read = 0, state.events[0]
        self._sections: set[tuple[str, ...]] = {()}

    def is_prefix_of(self, state: State) -> bool:
        """Whether `state` extends the events read so far.

        It does not if a killed run was resumed, which replaces its ending.
        """
        last = max(0, self._events_read - 1)
        return last < len(state.events) and state.events[last] is self._last_event_read

    def catch_up(self, state: State) -> bool:
        """Read a batch of new events. Returns whether none are left."""
        self.state, end = state, min(len(state.events), self._events_read + _EVENTS_A_SLICE)
        for moment, event in enumerate(state.events[self._events_read : end], self._events_read):
            for line in narrate(state, event):
                self._add(Entry(line.section, line, event.at, moment))
        self._events_read, self._last_event_read = end, state.events[end - 1]
        return end == len(state.events)

    def _add(self, entry: Entry) -> None:
        home = entry.section if entry.line else entry.section[:-1]
        if home not in self._sections:
            self._add(Entry(home, moment=entry.moment))
        # After a line about the whole run, such as a gate, later lines go under new headings.
        self._sections = self._sections if entry.section else set()
        self._sections.add(entry.section)
        place = len(self.entries)
        while home and self.entries[place - 1].section[: len(home)] != home:
            place -= 1
        self.entries.insert(place, entry)


class Log(Rows):
    def __init__(self, title: str) -> None:
        super().__init__("log", title)
        self.following = True
        self._tree: Tree | None = None
        self._entries: list[Entry] = []
        self._moment: int | None = None

    @property
    def entry(self) -> Entry | None:
        return self._entries[self.cursor] if self._entries else None

    def draw(self, source: Source) -> None:
        """The tree always covers the whole run, so showing an earlier moment only filters out lines."""
        state, selected = source.latest, self.entry
        if not self._tree or not self._tree.is_prefix_of(state):
            self._tree = Tree(state)
        if not self._tree.catch_up(state):
            self._moment = None
            self.post_message(self.Reshaped())  # the other panes and the keys do not wait for a long log
            return
        moment, entries = source.moment if source.rewound else None, self._tree.entries
        if moment is not None:
            entries = self._entries if moment == self._moment else [e for e in entries if e.moment <= moment]
        if entries is not self._entries:
            self._entries, self._moment, self._starts, self.following = entries, moment, (), True
            self.rows = LazyRows(entries, lambda entry: Row("", [self._text_of(entry, state)]))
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
        entry = self._entries[index]
        return entry.line.text if entry.line else entry.section[-1]

    def _text_of(self, entry: Entry, state: State) -> Text:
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
            text.stylize(seat_colour(state, line.seat, colours, line.step), 2, 2 + len(line.seat))
        for node, colour in node_colours(state, colours).items():
            text.highlight_regex(whole_name(node), colour)
        return Text.assemble((when, colours.faded), " " * (1 + 2 * len(entry.section)), text)
