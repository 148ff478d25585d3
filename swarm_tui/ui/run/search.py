"""Steps through search matches: first in what is on the screen, then in every other reply."""

from collections.abc import Callable, Iterator
from functools import partial

from swarm_tui.domain.errors import Refused
from swarm_tui.ui.run import documents
from swarm_tui.ui.run.panes import Panes
from swarm_tui.ui.run.reader import Subject
from swarm_tui.ui.source import Source
from swarm_tui.ui.widgets.lines import Lines


class ReplySearch:
    def __init__(self, source: Source, panes: Panes, open: Callable[[Subject], None]) -> None:
        self._source, self._panes, self._open = source, panes, open
        self.needle = ""
        self._tour: Iterator[bool] = iter(())

    def look_for(self, needle: str) -> None:
        self.needle, self._tour = needle, iter(())
        for lines in self._panes.query(Lines):
            lines.needle = needle
            lines.refresh()

    def go_on(self) -> None:
        if self.needle and not next(self._tour, False):
            self._tour = self._matches()
            if not next(self._tour, False):
                raise Refused(f"{self.needle!r} is in no pane and no reply.")

    def _matches(self) -> Iterator[bool]:
        """Scroll to each match in turn, yielding after each."""
        source, panes, reader = self._source, self._panes, self._panes.reader
        seen = {page.document.key for page in reader.shown if page.document}
        lists = [] if source.blind else list(panes.in_use().values())
        for lines in dict.fromkeys((panes.focused, *reader.shown, *lists)):
            for _ in lines.matches():
                panes.screen.set_focus(lines, scroll_visible=False)
                yield True
        pages = [partial(documents.reply_page, source, key) for key in source.state.steps]
        for make in (*pages, *[partial(documents.report_page, source)] * bool(source.state.ended)):
            if not source.blind and (page := make()).key not in seen and self.needle in page.text.lower():
                self._open(make)
                panes.draw(source)
                found = reader.pages[0].matches()
                next(found, None)  # a match that wraps over two lines still shows its reply
                yield True
                yield from (True for _ in found)
