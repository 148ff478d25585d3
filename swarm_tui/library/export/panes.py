"""A run's panes as tables and charts. Their shape decides how they are drawn, never their protocol."""

from collections.abc import Iterator, Sequence

from swarm_tui.domain.events import GateReached, Recorded
from swarm_tui.domain.facts import Item, Pane
from swarm_tui.domain.state import State
from swarm_tui.library.export.blocks import (
    Block,
    Chart,
    Heading,
    Lanes,
    Paragraph,
    Span,
    Spans,
    Table,
    line,
    words,
)

MOST_LINES = 8
_MOST_STEPS = 40
_COLUMNS_TOGETHER = 4


def pane_blocks(state: State) -> Iterator[Block]:
    for pane in state.shown.panes.values():
        items = state.shown.ranked(pane.name)
        if not items:
            continue
        yield Heading(2, words(f"{pane.name.capitalize()}: {pane.holds}"))
        if pane.caption:
            yield Paragraph(words(pane.caption, italic=True))
        if any(item.series for item in items):
            yield _chart(state, pane, [item for item in items if item.series])
        if lanes := nested(items):
            yield from _positions(state, pane, lanes)
            items = [item for item in items if (item.under or item.id) not in lanes]
        if items:
            yield _table(pane, items)


def nested(items: Sequence[Item]) -> dict[str, dict[str, Item]]:
    """By the id of each item that has labelled ones under it, those by label."""
    tops = {item.id: dict[str, Item]() for item in items if not item.under}
    for item in items:
        if item.under in tops:
            if not item.label or item.label in tops[item.under]:
                return {}
            tops[item.under][item.label] = item
    return {id: under for id, under in tops.items() if under}


def _positions(state: State, pane: Pane, lanes: dict[str, dict[str, Item]]) -> Iterator[Block]:
    in_order = sorted((item for lane in lanes.values() for item in lane.values()), key=lambda item: item.rank)
    steps = list(dict.fromkeys(item.label or "" for item in in_order))
    stances: dict[str, int] = {}
    numbers = {
        item.id: stances.setdefault(line(item.text).casefold().rstrip("."), len(stances) + 1)
        for item in in_order
        if item.tone not in ("faded", "bad")
    }

    def cell(item: Item | None) -> Spans:
        if not item or item.id not in numbers:
            return words(": ".join(filter(None, (item.state, item.text))) if item else "–", italic=True)
        return (*words(str(numbers[item.id]), bold=True), Span(f" {line(item.text)}"))

    if numbers:
        shown = steps[-_MOST_STEPS:]
        yield Lanes(
            line(f"{pane.holds.capitalize()} by {state.start.unit}"),
            [line(step, 8) for step in shown],
            {
                line(id): [numbers.get(lane[step].id) if step in lane else None for step in shown]
                for id, lane in lanes.items()
            },
        )
    for start in range(0, len(lanes), _COLUMNS_TOGETHER):
        ids = list(lanes)[start : start + _COLUMNS_TOGETHER]
        rows = ([words(step), *(cell(lanes[id].get(step)) for id in ids)] for step in steps)
        yield Table([[words(state.start.unit.capitalize()), *map(words, ids)], *rows])


def _table(pane: Pane, items: Sequence[Item]) -> Table:
    columns = {
        "Id": [item.label or item.id for item in items],
        "Text": [item.text for item in items],
        "Marks": [", ".join(filter(None, (item.state, *item.tags))) for item in items],
        "Strength": ["" if item.bar is None else f"{item.bar:.2f}" for item in items],
    }
    grid = [(name, [item.cells.get(name, "") for item in items]) for name in pane.columns]
    filled = [[name, *cells] for name, cells in (*columns.items(), *grid) if name == "Id" or any(cells)]
    return Table([[*map(words, row)] for row in zip(*filled, strict=True)])


def _chart(state: State, pane: Pane, items: Sequence[Item]) -> Chart:
    drawn, starts = items[:MOST_LINES], _first_steps(state, pane)
    histories = {line(item.label or item.id): dict(enumerate(item.series, starts[item.id])) for item in drawn}
    last = max(step for history in histories.values() for step in history)
    steps = range(max(min(starts[item.id] for item in drawn), last - _MOST_STEPS + 1), last + 1)
    some = f", the first {len(drawn)} of {len(items)}" if len(drawn) < len(items) else ""
    return Chart(
        line(f"Strength of {pane.holds} by {state.start.unit}{some}"),
        [*map(str, steps)],
        {
            name: [min(1.0, max(0.0, history[step])) if step in history else None for step in steps]
            for name, history in histories.items()
        },
    )


def _first_steps(state: State, pane: Pane) -> dict[str, int]:
    """A series does not say when it began, but the journal shows in which round it first appeared."""
    starts: dict[str, int] = {}
    closed = 0
    for event in state.events:
        if isinstance(event, GateReached):
            closed = event.after or closed
        elif isinstance(event, Recorded):
            for fact in event.facts:
                if isinstance(fact, Item) and fact.pane == pane.name and fact.series:
                    starts.setdefault(fact.id, max(1, closed + 2 - len(fact.series)))
    return starts
