"""A protocol's state as the user sees it. Only what has changed goes into the journal."""

from collections.abc import Callable, Hashable, Iterable

from swarm_tui.domain.facts import Artifact, Fact, Item, Pane, Remark, Removed, Result, Stage
from swarm_tui.domain.run import Run


class View:
    """`draw` is a function of the protocol's state, and gives all the facts that show it.

    A replay has to find the same changes under the same keys. So work that runs side by side calls
    `update` with its own rows, and `show` is for the moments when only one thing is going on.
    """

    def __init__(self, run: Run, draw: Callable[[], Iterable[Fact]]) -> None:
        self._run, self._draw = run, draw
        self._shown: dict[Hashable, Fact] = {}

    def show(self, key: str, *also: Fact) -> None:
        """Record `also`, and what is drawn differently now. A row that is no longer drawn is removed."""
        drawn = [*self._draw()]
        gone = self._shown.keys() - map(_slot, drawn)
        rows = [fact for slot, fact in self._shown.items() if slot in gone and isinstance(fact, Item)]
        for row in rows:
            del self._shown[_slot(row)]
        self.update(key, *also, *drawn, *(Removed(pane=row.pane, ids=(row.id,)) for row in rows))

    def update(self, key: str, *facts: Fact) -> None:
        """Record those of the facts that are not shown already."""
        changed = []
        for fact in facts:
            slot = _slot(fact)
            if slot is None:
                changed.append(fact)
            elif self._shown.get(slot) != fact:
                self._shown[slot] = fact
                changed.append(fact)
        self._run.record(key, *changed)


def _slot(fact: Fact) -> Hashable:
    """A fact replaces the one before it in its slot. None for one that is an event, as a log's line is."""
    match fact:
        case Item():
            return fact.fact, fact.pane, fact.id
        case Pane():
            return fact.fact, fact.name
        case Artifact():
            return fact.fact, fact.path
        case Remark():
            return fact.fact, fact.text
        case Stage() | Result():
            return fact.fact
        case _:
            return None
