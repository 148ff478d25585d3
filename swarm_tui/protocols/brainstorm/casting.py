"""From the question to a roster that the user has had the chance to edit."""

from itertools import count

from swarm_tui.kit import Line, Malformed, Rounds, Stage, Stop, one_line
from swarm_tui.protocols.brainstorm.acts import ADD, CRITICISE, EDIT, ON_CANDIDATES
from swarm_tui.protocols.brainstorm.axes import Axis, as_text, check_axes, from_text, roster_line
from swarm_tui.protocols.brainstorm.calls import Storm
from swarm_tui.protocols.brainstorm.pool import Pool

_KINDS = {"ground_truth": "has one right answer", "research": "needs research"}
_TOO_EARLY = {
    kind: "There are no candidates before round 1." for kind in (*ON_CANDIDATES, CRITICISE) if kind != ADD
}


async def cast_roster(storm: Storm, rounds: Rounds) -> None:
    storm.view.show("opening", Stage(title="Casting", then="round 1", refuses=_TOO_EARLY))
    cast = await storm.cast()
    if cast.fit != "judgment":
        why = f": {one_line(cast.why, 400).rstrip('.')}" if cast.why.strip() else ""
        doubt = f"The lead finds this a bad fit for a brainstorm, as it {_KINDS[cast.fit]}{why}."
        await rounds.confirm("fit", "a bad fit", doubt)
        try:
            check_axes(cast.axes, storm.options.axes)
        except Malformed:
            cast = await storm.cast(anyway=True)
    _adopt(storm, "cast/roster", cast.axes)
    await _take_edits(storm, rounds)
    storm.editable = ""
    storm.seat_all()
    storm.view.show("frozen")


async def _take_edits(storm: Storm, rounds: Rounds) -> None:
    """An edit that cannot be used comes back to the user as it was written, at one more gate."""
    taken = await rounds.gate("cast", "the roster is cast", after=0)
    for attempt in count(2):
        if not taken.of(EDIT):
            return
        storm.editable = taken.of(EDIT)[-1].text
        try:
            _adopt(storm, "cast/edited", from_text(storm.editable))
            return
        except Malformed as problem:
            told = f"Your roster cannot be used: {problem}."
        storm.editable = storm.editable or as_text(storm.pool.axes)
        storm.view.show(f"cast/{attempt}")
        asks = f"{told} Edit it again, or continue with the one that was cast."
        stop = Stop(f"{told} Resume on the screen to edit it again.")
        taken = await rounds.gate(f"cast/{attempt}", "the roster is cast", asks=asks, unanswered=stop)


def _adopt(storm: Storm, key: str, axes: tuple[Axis, ...]) -> None:
    storm.pool, storm.editable = Pool(axes, constraints=storm.options.constraints), as_text(axes)
    storm.view.show(key, Line(text=roster_line(axes), tone="accent", section=("Cast",)))
