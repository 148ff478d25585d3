"""Shows the progress of slow preparations, such as a download, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from swarm_tui.domain.countdown import Countdown
from swarm_tui.domain.node import OnProgress, Progress
from swarm_tui.text.plain import one_line

if TYPE_CHECKING:
    from rich.progress import Progress as Bars
    from rich.progress import TaskID


@contextmanager
def showing_progress() -> Iterator[OnProgress]:
    """Show a progress bar on a terminal. Elsewhere, print a line at every 10%."""
    if not sys.stderr.isatty():
        yield _Lines().show
        return
    with ExitStack() as stack:
        yield _Bar(stack).show


class _Lines:
    def __init__(self) -> None:
        self._shown: set[object] = set()
        self._countdown = Countdown()

    def show(self, progress: Progress) -> None:
        tenth = progress.label, progress.total and progress.done * 10 // progress.total
        line = ": ".join(filter(None, (progress.label, self._countdown.words(progress))))
        for key, text in ((progress.note, progress.note), (tenth, line)):
            if text and key not in self._shown:
                self._shown.add(key)
                print(one_line(text), file=sys.stderr)


class _Bar:
    """A progress bar. Rich is imported on the first update, since most runs have nothing to download."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._bars: Bars | None = None
        self._current: tuple[str, TaskID] | None = None
        self._countdown, self._note = Countdown(), ""

    def show(self, progress: Progress) -> None:
        bars = self._bars = self._bars or self._stack.enter_context(_make_bars())
        if progress.note and progress.note != self._note:
            self._note = progress.note
            bars.console.print(one_line(progress.note), markup=False, highlight=False)
        if not self._current or self._current[0] != progress.label:
            if self._current:
                bars.remove_task(self._current[1])
            task = bars.add_task(one_line(progress.label), total=progress.total, words="")
            self._current = progress.label, task
        words = self._countdown.words(progress)
        bars.update(self._current[1], completed=progress.done, total=progress.total, words=words)


def _make_bars() -> "Bars":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=12),
        progress.TextColumn("{task.fields[words]}", markup=False),
        console=Console(stderr=True),
        transient=True,
    )
