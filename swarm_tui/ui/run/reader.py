"""The reader: the seats of the current section side by side, the report, or whatever was opened."""

from collections.abc import Callable, Collection

from rich.text import Text
from textual import getters
from textual.app import ComposeResult

from swarm_tui.text.plain import one_line
from swarm_tui.ui.look.document import Document, Part
from swarm_tui.ui.run import documents, side_by_side
from swarm_tui.ui.run.seats import seat_colour
from swarm_tui.ui.shell import Shell
from swarm_tui.ui.source import Source
from swarm_tui.ui.widgets.cached import CachedWidget
from swarm_tui.ui.widgets.page import Page

Section = tuple[str, ...]
Subject = Callable[[], Document | side_by_side.PagePair] | Section
"""What the reader shows: a function that rebuilds one or two pages as the run continues, or a section's
replies.
"""

_MOST_PAGES, _NARROWEST_PAGE = 4, 24
_VEIL = (
    "The replies stay hidden until you have picked, or you would know the panel's answer again.\n\n"
    "{key} shows them anyway."
)


class Reader(CachedWidget):
    app = getters.app(Shell)

    def __init__(self) -> None:
        super().__init__(id="reader")
        self.opened: Subject | None = None
        self.pages = [Page() for _ in range(_MOST_PAGES)]
        self.columns: list[str] = []
        """The steps shown side by side. `first` is the leftmost visible one."""
        self.first = 0
        self._turned_by_user = False
        self._title = self._spread_title = ""
        self._columns_for: object = None
        self._sections: list[Section] = []
        self._report: tuple[object, Document] | None = None

    def compose(self) -> ComposeResult:
        yield from self.pages

    @property
    def shown(self) -> list[Page]:
        return [page for page in self.pages if page.display]

    @property
    def page(self) -> Page:
        return next((page for page in self.shown if page.has_focus), self.pages[0])

    def turn(self, by: int) -> None:
        """Focus the next page. At the edge, scroll another seat into view."""
        shown = self.shown
        place = shown.index(self.page) + by
        if 0 <= place < len(shown):
            self.screen.set_focus(shown[place])
        else:
            self.first, self._turned_by_user = self.first + by, True
            self.screen.set_focus(self.page)

    def draw(self, source: Source, width: int) -> None:
        pages = self._documents(source, max(1, min(_MOST_PAGES, (width - 2) // _NARROWEST_PAGE)))
        colours = self.app.colours
        if any(page.has_focus for page in self.pages[len(pages) :]):
            self.screen.set_focus(self.pages[0])
        for page in self.pages[len(pages) :]:
            page.display = False
        for page, document in zip(self.pages, pages, strict=False):
            page.display = True
            page.set_class(bool(self.columns or self._spread_title), "column")
            page.show(document)
            colour = seat_colour(source.state, document.seat, colours)
            note = "scrolled up" if document.growing and not page.following else one_line(document.note)
            title = Text.assemble(
                (one_line(document.title), f"bold {colour}"), (note and f" {note}", colours.faded)
            )
            page.set_title(title)
        self._entitle(pages)

    def _entitle(self, pages: list[Document]) -> None:
        if self.columns:
            title = _heading(self._sections) or "Replies"
            last = self.first + len(pages)
            title += f" · {self.first + 1}–{last} of {len(self.columns)}" * (len(pages) < len(self.columns))
        else:
            title = one_line(self._spread_title or " · ".join(filter(None, (pages[0].title, pages[0].note))))
        if title != self._title:
            self._title, self.border_title = title, Text(f"{self.app.keymap.shown('reader')} {title}")

    def _documents(self, source: Source, room: int) -> list[Document]:
        state = source.state
        shown, comparison = self.opened() if callable(self.opened) else None, state.shown.comparison
        if comparison and not comparison.revealed and (source.blind or self.opened is None):
            shown = side_by_side.answers(state, comparison)
        elif self.opened is None and source.panel_hidden:
            veil = Part(_VEIL.format(key=self.app.keymap.shown("peek")), tone="faded")
            shown = Document("veil", "Hidden for --compare", (veil,))
        self._spread_title = shown.title if isinstance(shown, side_by_side.PagePair) else ""
        if shown:
            self.columns, self._columns_for = [], None
            return list(shown.pages) if isinstance(shown, side_by_side.PagePair) else [shown]
        moment = (id(state), len(state.events), list(source.streams), self.opened)
        if state.ended and self.opened is None:
            self.columns, self._columns_for = [], None
            if not self._report or self._report[0] != moment:
                self._report = moment, documents.report_page(source)
            return [self._report[1]]
        if moment != self._columns_for:
            sections = _current_sections(source) if not isinstance(self.opened, tuple) else [self.opened]
            if sections != self._sections:
                self.first, self._turned_by_user = 0, False
            self._columns_for, self._sections, self.columns = moment, sections, _steps_of(source, sections)
        busy = [place for place, step in enumerate(self.columns) if step in source.streams]
        if busy and not self._turned_by_user and not any(0 <= place - self.first < room for place in busy):
            self.first = busy[0]
        self.first = max(0, min(self.first, len(self.columns) - room))
        steps = self.columns[self.first : self.first + room]
        return [documents.reply_page(source, step) for step in steps] or [documents.question_page(state)]


def _heading(sections: list[Section]) -> str:
    """A first part that all of them share is said once."""
    shared = len({section[:1] for section in sections}) == 1 and all(section[1:] for section in sections)
    rest = ", ".join(" › ".join(section[shared:]) for section in sections)
    return one_line(f"{sections[0][0]} › {rest}" if shared else rest)


def _current_sections(source: Source) -> list[Section]:
    if source.streams:
        return list(dict.fromkeys(stream.call.section for stream in source.streams.values()))
    asked = (step for step in reversed(source.state.steps.values()) if step.attempts)
    return [step.attempts[-1].started.section] if (step := next(asked, None)) else []


def _steps_of(source: Source, sections: Collection[Section]) -> list[str]:
    """Each seat's latest step in each of the sections or their branches, in the order of the roster."""
    steps = source.state.steps.values()
    places = [(step.attempts[-1].started.section, step.seat, step.key) for step in steps if step.attempts]
    places += [(each.call.section, each.call.seat.id, key) for key, each in source.streams.items()]
    latest = {
        (seat, section): key
        for section, seat, key in places
        if section in sections or any(each and section[: len(each)] == each for each in sections)
    }
    order = {seat: place for place, seat in enumerate(source.state.seats)}
    return [latest[each] for each in sorted(latest, key=lambda each: order.get(each[0], len(order)))]
