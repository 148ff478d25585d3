"""The saved runs of the home screen, read a few at a time so that keys never wait for the disk."""

import asyncio
import time
from dataclasses import dataclass

from rich.text import Text
from textual import work

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.plain import one_line
from swarm_tui.launch.resuming import is_over
from swarm_tui.library.folders import run_ids, runs_dir
from swarm_tui.library.reading import load_state
from swarm_tui.ui.look.themes import Colours
from swarm_tui.ui.widgets.lines import Row, Rows

_BATCH = 25


@dataclass(frozen=True)
class Summary:
    id: str
    question: str
    status: str = "damaged"
    protocol: str = ""
    started: str = ""
    resumable: bool = False


class SavedRuns(Rows):
    def __init__(self) -> None:
        super().__init__("saved", "Saved runs")
        self.summaries: dict[str, Summary] = {}
        self._loaded = False
        self._drawn: dict[tuple[str, Colours], Row] = {}

    @work
    async def load(self) -> None:
        ids = run_ids()[::-1]
        for start in range(0, len(ids), _BATCH):
            batch = await asyncio.to_thread(list[Summary], map(_summarise, ids[start : start + _BATCH]))
            self.summaries |= {summary.id: summary for summary in batch}
            self.draw()
        self._loaded = True
        self.post_message(self.Reshaped())

    def draw(self) -> None:
        words, colours = self.needle.split(), self.app.colours
        rows = [
            self._row(each, colours)
            for each in self.summaries.values()
            if all(
                word in f"{each.id} {each.protocol} {each.status} {each.question}".lower() for word in words
            )
        ]
        first = f"None yet. Press {self.app.keymap.shown('new_run')} to put your first question."
        empty = "No saved run has those words." if words else first if self._loaded else "Reading…"
        self.set_rows(rows, [] if rows else [Text.assemble((empty, colours.faded))])

    def _row(self, run: Summary, colours: Colours) -> Row:
        if (run.id, colours) not in self._drawn:
            tones = {"done": colours.good, "running": colours.accent}
            tones |= dict.fromkeys(("stopped", "failed", "damaged"), colours.bad)
            line = Text.assemble(
                (f"{run.id.partition('-')[0]} {run.started:<12} {run.protocol:<10} ", colours.faded),
                (f"{run.status:<11} ", tones.get(run.status, colours.warning)),
                run.question,
            )
            self._drawn[run.id, colours] = Row(run.id, [line])
        return self._drawn[run.id, colours]


def _summarise(id: str) -> Summary:
    try:
        state = load_state(runs_dir() / id)
    except Refused as refusal:
        return Summary(id, one_line(str(refusal)))
    started = time.strftime("%b %d %H:%M", time.localtime(state.start.at))
    question, resumable = one_line(state.question[:1000]), bool(state.ended) and not is_over(state)
    return Summary(id, question, state.status, one_line(state.start.protocol), started, resumable)
