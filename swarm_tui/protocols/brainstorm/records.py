"""What a brainstorm shows as it goes."""

from swarm_tui.domain.facts import Fact, Line, Removed, Stage
from swarm_tui.domain.run import Failed, Stop
from swarm_tui.domain.steering import MORE
from swarm_tui.protocols.brainstorm import report, view
from swarm_tui.protocols.brainstorm.acts import ADD, EDIT, ON_CANDIDATES
from swarm_tui.protocols.brainstorm.axes import Axis, roster_line
from swarm_tui.protocols.brainstorm.brief import MOST_ROUNDS
from swarm_tui.protocols.brainstorm.calls import section
from swarm_tui.protocols.brainstorm.drafts import arriving_ids
from swarm_tui.protocols.brainstorm.pool import Pool
from swarm_tui.protocols.brainstorm.replies import Cast
from swarm_tui.text.plain import one_line

_KINDS = {"ground_truth": "has one right answer", "research": "needs research"}


def opening(question: str) -> list[Fact]:
    too_early = {kind: "There are no candidates before round 1." for kind in ON_CANDIDATES if kind != ADD}
    return [
        Stage(title="Casting", then="round 1", refuses=too_early),
        view.pane(()),
        report.result(question, Pool(())),
    ]


def doubt(cast: Cast) -> str:
    why = f": {one_line(cast.why, 400).rstrip('.')}" if cast.why.strip() else ""
    return f"The lead finds this a bad fit for a brainstorm, as it {_KINDS[cast.fit]}{why}."


def roster(question: str, axes: tuple[Axis, ...]) -> list[Fact]:
    line = Line(text=roster_line(axes), tone="accent", section=("Cast",))
    return [view.pane(axes), view.roster(axes), line, report.result(question, Pool(axes))]


def round_stage(number: int, planned: int) -> list[Fact]:
    refuses = {EDIT: "The roster is frozen from round 1."}
    if planned >= MOST_ROUNDS:
        refuses[MORE] = f"A brainstorm has at most {MOST_ROUNDS} rounds."
    then = f"round {number + 1}" if number < planned else "short list"
    stage = Stage(title=f"Round {number} of {planned}", then=then, refuses=refuses)
    return [stage, Removed(pane="frontier", ids=(view.ROSTER,))]


def gathered(pool: Pool) -> list[Fact]:
    ids = tuple(id for axis in pool.axes for id in arriving_ids(axis.id))
    return [Removed(pane="frontier", ids=ids), *view.items(pool)]


def judged(question: str, pool: Pool) -> list[Fact]:
    attractors = (
        Line(
            text=f"A strong attractor: every persona came up with «{each.text}»", section=section(pool.round)
        )
        for each in pool.attractors
        if each.born == pool.round
    )
    digest = Line(text=pool.digests[-1], tone="good", section=section(pool.round))
    return [*standing(question, pool), digest, *attractors]


def standing(question: str, pool: Pool) -> list[Fact]:
    return [*view.items(pool), report.result(question, pool)]


def no_answer(what: str, *failed: Failed) -> Stop:
    cause = one_line(failed[0].error, 200)
    return Stop(f"{what} ({cause}). Resume to ask again, or swap in another node.", caused_by=failed)
