"""From the question to a roster that the user has had the chance to edit."""

from itertools import count

from swarm_tui.kit import GateActs, Malformed, Remark, Stop, required
from swarm_tui.protocols.brainstorm import records, view
from swarm_tui.protocols.brainstorm.acts import EDIT
from swarm_tui.protocols.brainstorm.axes import Axis, check_axes, from_text
from swarm_tui.protocols.brainstorm.calls import Calls
from swarm_tui.protocols.brainstorm.replies import Cast


async def cast_roster(calls: Calls) -> tuple[tuple[Axis, ...], GateActs]:
    """Also returns all that the user gave at the gates on the way."""
    run = calls.run
    cast, earlier = await _cast(calls), GateActs(())
    if cast.fit != "judgment":
        doubt = records.doubt(cast)
        run.record("cast/doubt", Remark(text=doubt))
        stop = None if run.setup.settings.force else Stop(f"{doubt} Resume with --force to go on anyway.")
        asks = f"{doubt} Continue to go on anyway." if stop else ""
        earlier = await run.gate("fit", "a bad fit", asks=asks, unanswered=stop)
        try:
            check_axes(cast.axes, calls.options.axes)
        except Malformed:
            cast = await _cast(calls, anyway=True)
    run.record("cast/roster", *records.roster(cast.axes))
    axes, taken = await _edited(calls, cast.axes)
    return axes, GateActs((*earlier.acts, *taken.acts))


async def _cast(calls: Calls, anyway: bool = False) -> Cast:
    return required(await calls.cast(anyway), "No node could cast the personas").value


async def _edited(calls: Calls, axes: tuple[Axis, ...]) -> tuple[tuple[Axis, ...], GateActs]:
    """An edit that cannot be used comes back to the user as it was written, at one more gate."""
    run = calls.run
    taken = await run.gate("cast", "the roster is cast", after=0)
    acts = taken.acts
    for attempt in count(2):
        if not (edits := taken.of(EDIT)):
            break
        try:
            axes = from_text(edits[-1].text)
        except Malformed as problem:
            run.record(f"cast/{attempt}", view.roster(axes, source=edits[-1].text))
            told = f"Your roster cannot be used: {problem}."
            asks = f"{told} Edit it again, or continue with the one that was cast."
            stop = Stop(f"{told} Resume on the screen to edit it again.")
            taken = await run.gate(f"cast/{attempt}", "the roster is cast", asks=asks, unanswered=stop)
            acts += taken.acts
        else:
            run.record("cast/edited", *records.roster(axes))
            break
    return axes, GateActs(acts)
