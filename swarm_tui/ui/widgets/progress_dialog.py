"""A dialog that waits for a background job, with a progress bar for each download."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from textual import work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from swarm_tui.domain.countdown import Countdown
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import OnProgress, Progress
from swarm_tui.text.plain import one_line
from swarm_tui.ui.look.glyphs import bar
from swarm_tui.ui.widgets.dialogs import Dialog

T = TypeVar("T")

_REDRAW_SECONDS = 0.2
_MOST_BARS = 5


class ProgressDialog(Dialog[T]):
    """Its result is what `job` returns. Esc cancels the job. The box stays hidden if the job ends quickly."""

    def __init__(
        self,
        heading: str,
        job: Callable[[OnProgress], Awaitable[T]],
        refused: Callable[[Refused], object] | None = None,
    ) -> None:
        super().__init__(heading, "esc cancel")
        self._job, self._refused = job, refused or self.app.warn
        self._progress: dict[str, Progress] = {}
        self._bars, self._countdown = Static(), Countdown()

    def body(self) -> ComposeResult:
        yield self._bars

    def on_mount(self) -> None:
        self.set_interval(_REDRAW_SECONDS, self._draw)
        self._work()

    @work
    async def _work(self) -> None:
        try:
            self.answer(await self._job(lambda progress: self._progress.update({progress.label: progress})))
        except Refused as refusal:
            self.answer(None)
            self._refused(refusal)

    def _draw(self) -> None:
        shown = list(self._progress.values())[-_MOST_BARS:]
        lines = [_line(each, self._countdown.words(each)) for each in shown]
        notes = dict.fromkeys(each.note for each in shown if each.note)
        lines += [Content.styled(f"\n{one_line(note)}", "$text-muted") for note in notes]
        self._bars.update(Content("\n").join(lines or [Content("One moment…")]))
        self.add_class("slow")


def _line(progress: Progress, words: str) -> Content:
    label = one_line(progress.label)
    if not progress.total:
        return Content(label)
    filled, rest = bar(progress.done / progress.total, 30)
    return Content.assemble(f"{label}\n", (filled, "$accent"), (rest, "$text-muted"), f" {words}")
