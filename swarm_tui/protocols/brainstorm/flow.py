"""A brainstorm, from the cast to the short list."""

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.facts import Line, Remark, Result, Stage
from swarm_tui.domain.narration import describe_act
from swarm_tui.domain.run import Answer, Failed, GateActs, Reply, Run, failures
from swarm_tui.protocols.brainstorm import drafts, records, report
from swarm_tui.protocols.brainstorm.acts import CROSS, ON_CANDIDATES, steer
from swarm_tui.protocols.brainstorm.axes import Axis
from swarm_tui.protocols.brainstorm.brief import MOST_ROUNDS, Brief
from swarm_tui.protocols.brainstorm.calls import Calls
from swarm_tui.protocols.brainstorm.casting import cast_roster
from swarm_tui.protocols.brainstorm.pool import Pool
from swarm_tui.protocols.brainstorm.replies import Turn
from swarm_tui.protocols.brainstorm.rounds import find_axis, gather, judge
from swarm_tui.text.plain import one_line

Turns = dict[str, Turn]
"""Those of one round, by axis."""

OFFER = "The frontier is still moving. Ask for one more round, or continue to the short list."


async def brainstorm(run: Run, brief: Brief) -> Result:
    calls, question = Calls(run, brief), run.setup.question
    run.record("opening", *records.opening(question))
    axes, taken = await cast_roster(calls)
    calls.seat_all(axes)
    pool, history = Pool(axes), list[Turns]()
    planned, wrapping_up, ending = min(brief.rounds + taken.more, MOST_ROUNDS), taken.wrap_up, ""
    while not ending:
        number = pool.round + 1
        run.record(f"r{number}/stage", *records.round_stage(number, planned))
        pool = await take_acts(calls, pool, taken)
        history.append(await (ask_panel if brief.mode == "batched" else ask_personas)(calls, pool, history))
        pool = await synthesize(calls, gather(pool, history[-1]))

        offer = OFFER if pool.moving and number == planned == 2 else ""
        taken = await run.gate(f"r{number}", f"after round {number} of {planned}", after=number, asks=offer)
        planned, wrapping_up = min(planned + taken.more, MOST_ROUNDS), wrapping_up or taken.wrap_up
        # A frontier has not settled while a persona went unheard, or while the user is stirring it.
        stirred = taken.more or any(act.kind in ON_CANDIDATES for act in taken.acts)
        settled = not pool.moving and len(history[-1]) == len(axes) and not stirred
        ending = why_it_ends(number, planned, settled, wrapping_up)
    run.record("ending", Stage(title="Short list", last=True), Line(text=ending))
    return report.result(question, await take_acts(calls, pool, taken), ending)


def why_it_ends(number: int, planned: int, settled: bool, wrapping_up: bool) -> str:
    if settled:
        return f"The frontier settled: no new candidate reached it in round {number}."
    if number == planned:
        return f"The run ended after round {number}, its last."
    return f"The user wrapped up after round {number} of {planned}." if wrapping_up else ""


async def ask_panel(calls: Calls, pool: Pool, _: list[Turns]) -> Turns:
    reply = await calls.panel(pool)
    if isinstance(reply, Failed):
        raise records.no_answer(f"The panel gave no answer in round {pool.round + 1}", reply)
    return {find_axis(pool, turn.axis): turn for turn in reply.value.turns}


async def ask_personas(calls: Calls, pool: Pool, history: list[Turns]) -> Turns:
    async def ask(axis: Axis) -> Reply[Turn]:
        reply = await calls.persona(pool, axis, [each[axis.id] for each in history if axis.id in each])
        if isinstance(reply, Answer):
            calls.run.record(f"{reply.step}/heard", *drafts.arriving(axis.id, reply.value.propose))
        return reply

    number, replies = pool.round + 1, await calls.run.each(pool.axes, ask)
    failed = failures(replies)
    if len(failed) == len(replies):
        raise records.no_answer(f"No persona answered in round {number}", *failed)
    remarks = (Remark(text=f"{each.seat.id} gave no answer in round {number}.") for each in failed)
    calls.run.record(f"r{number}/unheard", *remarks)
    heard = zip(pool.axes, replies, strict=True)
    return {axis.id: reply.value for axis, reply in heard if isinstance(reply, Answer)}


async def synthesize(calls: Calls, pool: Pool) -> Pool:
    run = calls.run
    run.record(f"r{pool.round}/gathered", *records.gathered(pool))
    reply = await calls.synthesizer(pool)
    if isinstance(reply, Failed):
        raise records.no_answer(f"No node could synthesize round {pool.round}", reply)
    pool = judge(pool, reply.value)
    run.record(f"r{pool.round}/judged", *records.judged(run.setup.question, pool))
    return pool


async def take_acts(calls: Calls, pool: Pool, taken: GateActs) -> Pool:
    """In the order given. A cross that comes without its hybrid costs a call."""
    run, acts = calls.run, [act for act in taken.acts if act.kind in ON_CANDIDATES]
    pairs = list(dict.fromkeys(act.targets for act in taken.of(CROSS) if not act.text))
    before = pool
    hybrids = dict(zip(pairs, await run.each(pairs, lambda pair: calls.cross(before, pair)), strict=True))
    remarks = []
    for act in acts:
        try:
            if act.kind == CROSS and not act.text:
                if isinstance(reply := hybrids[act.targets], Failed):
                    raise Refused(one_line(reply.error, 200))
                act = act.model_copy(update={"text": reply.value.text})
            pool = steer(pool, act)
        except Refused as refusal:
            remarks.append(Remark(text=f"Not done ({describe_act(act)}): {refusal}."))
    if acts:
        run.record(f"r{pool.round}/steered", *records.standing(run.setup.question, pool), *remarks)
    return pool
