"""What a brainstorm shows as it goes."""

from swarm_tui.kit import Fact, Line, Removed, Stage, one_line
from swarm_tui.protocols.brainstorm import report, view
from swarm_tui.protocols.brainstorm.acts import ADD, CRITICISE, ON_CANDIDATES
from swarm_tui.protocols.brainstorm.axes import Axis, roster_line
from swarm_tui.protocols.brainstorm.calls import section
from swarm_tui.protocols.brainstorm.drafts import arriving_ids
from swarm_tui.protocols.brainstorm.pool import Pool
from swarm_tui.protocols.brainstorm.replies import Cast

_KINDS = {"ground_truth": "has one right answer", "research": "needs research"}


def opening() -> list[Fact]:
    too_early = {
        kind: "There are no candidates before round 1." for kind in (*ON_CANDIDATES, CRITICISE) if kind != ADD
    }
    return [
        Stage(title="Casting", then="round 1", refuses=too_early),
        view.pane(()),
        report.result(Pool(())),
    ]


def doubt(cast: Cast) -> str:
    why = f": {one_line(cast.why, 400).rstrip('.')}" if cast.why.strip() else ""
    return f"The lead finds this a bad fit for a brainstorm, as it {_KINDS[cast.fit]}{why}."


def roster(axes: tuple[Axis, ...]) -> list[Fact]:
    line = Line(text=roster_line(axes), tone="accent", section=("Cast",))
    return [view.pane(axes), view.roster(axes), line, report.result(Pool(axes))]


def gathered(pool: Pool) -> list[Fact]:
    ids = tuple(id for axis in pool.axes for id in arriving_ids(axis.id))
    return [Removed(pane="frontier", ids=ids), *view.items(pool)]


def judged(pool: Pool) -> list[Fact]:
    attractors = (
        Line(
            text=f"A strong attractor: every persona came up with «{each.text}»", section=section(pool.round)
        )
        for each in pool.attractors
        if each.born == pool.round
    )
    digest = Line(text=pool.digests[-1], tone="good", section=section(pool.round))
    return [*standing(pool), digest, *attractors]


def standing(pool: Pool) -> list[Fact]:
    return [*view.items(pool), report.result(pool)]
