"""Moving about a run: focus, opening, searching, zooming and copying."""

from functools import partial

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.facts import Item
from swarm_tui.domain.plain import plain
from swarm_tui.ui import desktop
from swarm_tui.ui.look.document import Document, Part
from swarm_tui.ui.run import documents
from swarm_tui.ui.run.items import ItemPane
from swarm_tui.ui.run.panes import Panes
from swarm_tui.ui.run.reader import Subject
from swarm_tui.ui.run.seats import current_step
from swarm_tui.ui.shell import Shell
from swarm_tui.ui.source import Source
from swarm_tui.ui.widgets.dialogs import SearchBar
from swarm_tui.ui.widgets.lines import Lines, Rows


class Browsing:
    def __init__(self, app: Shell, source: Source, panes: Panes) -> None:
        self._app, self._source, self._panes, self._reader = app, source, panes, panes.reader
        self._opened_from = "reader"
        self._needle = ""

    @property
    def can_back_out(self) -> bool:
        return bool(self._needle or self._panes.zoomed or self._reader.opened is not None)

    def why_not(self, id: str) -> str | None:
        pane, key = self._focused, self._app.keymap.shown
        match id:
            case "frontier" | "board" if id not in self._panes.in_use():
                return f"This {self._source.state.start.protocol} has nothing in the {id.capitalize()}."
            case "grid" if not (isinstance(pane, ItemPane) and pane.described and pane.described.columns):
                return "This pane has no grid."
            case "next_match" if not self._needle:
                return f"Search with {key('search')} first."
            case "left" | "right" if len(self._reader.columns) < 2:
                return "The reader shows just one page."
            case "open" if self._subject() is None:
                return "There is nothing to open here."
            case "back" if self._source.steerable and not self.can_back_out:
                return f"The run is live; {key('quit')} quits it."
        return None

    def do_reader(self) -> None:
        self._focus("reader")

    def do_roster(self) -> None:
        self._focus("roster")

    def do_frontier(self) -> None:
        self._focus("frontier")

    def do_board(self) -> None:
        self._focus("board")

    def do_log(self) -> None:
        self._focus("log")

    def do_next_pane(self) -> None:
        self._cycle(1)

    def do_previous_pane(self) -> None:
        self._cycle(-1)

    def do_left(self) -> None:
        self._turn(-1)

    def do_right(self) -> None:
        self._turn(1)

    def do_zoom(self) -> None:
        self._panes.zoomed = not self._panes.zoomed

    def do_grid(self) -> None:
        if isinstance(pane := self._focused, ItemPane):
            pane.as_grid = not pane.as_grid

    def do_open(self) -> None:
        self._open(self._subject())

    def do_question(self) -> None:
        self._open(lambda: documents.question_page(self._source.state))

    def follow_cursor(self) -> bool:
        """While a row is open, the reader shows whichever row the cursor goes to."""
        if self._reader.opened is not None and isinstance(self._focused, Rows):
            self._reader.opened, self._opened_from = self._subject(), self._panes.current
            return True
        return False

    def do_back(self) -> None:
        if self._needle:
            self._search("")
        elif self._reader.opened is not None:
            self._reader.opened = None
            self._focus(self._opened_from)
        elif self._panes.zoomed:
            self._panes.zoomed = False
        else:
            self._app.go_home()

    def do_search(self) -> None:
        self._app.ask(SearchBar(self._search), lambda _: self._find(onward=False))

    def do_next_match(self) -> None:
        self._find(onward=True)

    def do_copy(self) -> None:
        pane, page = self._focused, self._reader.page.document
        if isinstance(pane, Rows):
            item = pane.items.get(pane.selected or "") if isinstance(pane, ItemPane) else None
            text = plain(item.text if item else pane.row_words(pane.cursor) if pane.rows else "")
        else:
            text = page.text if page else ""
        if not (text := pane.screen.get_selected_text() or text):
            raise Refused("There is nothing to copy here.")
        self._app.run_worker(desktop.copy(self._app, text))
        self._app.say(f"Copied {len(text):,} characters.")

    @property
    def _focused(self) -> Lines:
        return self._panes.in_use().get(self._panes.current, self._reader.page)

    def _focus(self, name: str) -> None:
        self._panes.screen.set_focus(self._panes.in_use().get(name, self._reader.page), scroll_visible=False)

    def _cycle(self, by: int) -> None:
        names = list(self._panes.in_use())
        self._focus(names[(names.index(self._panes.current) + by) % len(names)])

    def _turn(self, by: int) -> None:
        if self._panes.current == "reader":
            self._reader.turn(by)
        else:
            self._focus("reader")

    def _open(self, subject: Subject | None) -> None:
        self._reader.opened, self._opened_from = subject, self._panes.current
        self._focus("reader")

    def _subject(self) -> Subject | None:
        source, panes, pane = self._source, self._panes, self._focused
        step = None
        if isinstance(pane, ItemPane):
            return partial(self._item_page, pane, pane.items[pane.selected]) if pane.selected else None
        if pane is panes.roster:
            step = current_step(source, panes.roster.selected or "")
        elif pane is panes.log_pane and (entry := panes.log_pane.entry):
            if not entry.line:
                return entry.section
            if (step := entry.line.step) not in source.state.steps:
                return partial(Document, f"log/{id(entry)}", "Log", (Part(entry.line.text),))
        elif (page := self._reader.page.document) and not page.key.startswith("call/"):
            step = page.step
        return partial(documents.call_page, source, step) if step else None

    def _item_page(self, pane: ItemPane, item: Item) -> Document:
        return documents.item_page(self._source, pane.items.get(item.id, item), pane.items)

    def _search(self, needle: str) -> None:
        self._needle = needle
        for lines in self._panes.query(Lines):
            lines.needle = needle
            lines.refresh()

    def _find(self, onward: bool) -> None:
        """In the pane that has the focus, or else in the first that has a match."""
        for lines in (self._focused, *self._reader.shown, *self._panes.in_use().values()):
            if not self._needle:
                return
            if lines.find(onward):
                self._panes.screen.set_focus(lines, scroll_visible=False)
                return
        raise Refused(f"{self._needle!r} is in no pane, and not in what the reader shows.")
