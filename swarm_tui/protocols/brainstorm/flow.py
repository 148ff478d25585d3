"""A brainstorm, from the cast to the short list."""

from swarm_tui.kit import (
    MORE,
    WRAP_UP,
    Answer,
    Failed,
    GateActs,
    Line,
    Refused,
    Remark,
    Removed,
    Reply,
    Result,
    Rounds,
    Run,
    Stage,
    check_quorum,
    describe_act,
    one_line,
    required,
)
from swarm_tui.protocols.brainstorm import drafts, records, report, view
from swarm_tui.protocols.brainstorm.acts import CRITICISE, CROSS, EDIT, ON_CANDIDATES, steer
from swarm_tui.protocols.brainstorm.axes import Axis
from swarm_tui.protocols.brainstorm.calls import Calls
from swarm_tui.protocols.brainstorm.casting import cast_roster
from swarm_tui.protocols.brainstorm.criticism import criticise
from swarm_tui.protocols.brainstorm.options import MOST_ROUNDS, BrainstormOptions
from swarm_tui.protocols.brainstorm.pool import Pool
from swarm_tui.protocols.brainstorm.replies import Turn
from swarm_tui.protocols.brainstorm.rounds import find_axis, gather, judge

Turns = dict[str, Turn]
"""Those of one round, by axis."""

FROZEN = "The roster is frozen from round 1."
OFFER = "The frontier is still moving. Ask for one more round, test the list, or continue."


async def brainstorm(run: Run, options: BrainstormOptions) -> Result:
    calls = Calls(run, options)
    run.record("opening", *records.opening())
    axes, taken = await cast_roster(calls)
    calls.seat_all(axes)
    pool, history = Pool(axes), list[Turns]()
    rounds = Rounds(run, options.rounds, most=MOST_ROUNDS, then="short list", refuses={EDIT: FROZEN})
    rounds.take(taken)
    async for round in rounds:
        run.record("frozen", Removed(pane="frontier", ids=(view.ROSTER,)))
        pool = await take_acts(calls, pool, rounds.taken)
        history.append(await (ask_panel if options.mode == "batched" else ask_personas)(calls, pool, history))
        pool = await synthesize(calls, gather(pool, history[-1]))
        if pool.moving and round.number == rounds.planned == 2:
            round.offer, round.offer_answers = OFFER, (MORE, WRAP_UP, CRITICISE)
        if not pool.moving and len(history[-1]) == len(axes):  # not while a persona went unheard
            round.settle(unless=ON_CANDIDATES)

    ending = why_it_ended(rounds, pool.round)
    run.record("ending", Stage(title="Short list", last=True), Line(text=ending))
    pool = await take_acts(calls, pool, rounds.taken)
    return report.result(pool, ending).model_copy(update={"brief": calls.topic.told()})


def why_it_ended(rounds: Rounds, number: int) -> str:
    if rounds.settled:
        return f"The frontier settled: no new candidate reached it in round {number}."
    if number == rounds.planned:
        return f"The run ended after round {number}, its last."
    return f"The user wrapped up after round {number} of {rounds.planned}."


async def ask_panel(calls: Calls, pool: Pool, _: list[Turns]) -> Turns:
    answer = required(await calls.panel(pool), f"The panel gave no answer in round {pool.round + 1}")
    return {find_axis(pool, turn.axis): turn for turn in answer.value.turns}


async def ask_personas(calls: Calls, pool: Pool, history: list[Turns]) -> Turns:
    async def ask(axis: Axis) -> Reply[Turn]:
        reply = await calls.persona(pool, axis, [each[axis.id] for each in history if axis.id in each])
        if isinstance(reply, Answer):
            calls.run.record(
                f"{reply.step}/heard", *drafts.arriving(axis.id, [each.text for each in reply.value.propose])
            )
        return reply

    number, replies = pool.round + 1, await calls.run.each(pool.axes, ask)
    check_quorum(calls.run, f"r{number}", f"round {number}", replies)
    heard = zip(pool.axes, replies, strict=True)
    return {axis.id: reply.value for axis, reply in heard if isinstance(reply, Answer)}


async def synthesize(calls: Calls, pool: Pool) -> Pool:
    run = calls.run
    run.record(f"r{pool.round}/gathered", *records.gathered(pool))
    answer = required(await calls.synthesizer(pool), f"No node could synthesize round {pool.round}")
    pool = judge(pool, answer.value)
    run.record(f"r{pool.round}/judged", *records.judged(pool))
    return pool


async def take_acts(calls: Calls, pool: Pool, taken: GateActs) -> Pool:
    """In the order given. A cross that comes without its hybrid costs a call."""
    run, acts = calls.run, [act for act in taken.acts if act.kind in ON_CANDIDATES]
    pairs = list(dict.fromkeys(act.targets for act in taken.of(CROSS) if not act.text))
    before = pool
    hybrids = dict(zip(pairs, await run.each(pairs, lambda pair: calls.cross(before, pair)), strict=True))
    remarks = []
    for act in acts:
        why = ""
        try:
            if act.kind == CROSS and not act.text:
                if isinstance(reply := hybrids[act.targets], Failed):
                    raise Refused(one_line(reply.error, 200))
                act, why = act.model_copy(update={"text": reply.value.text}), reply.value.why
            pool = steer(pool, act, why)
        except Refused as refusal:
            remarks.append(Remark(text=f"Not done ({describe_act(act)}): {refusal}."))
    if acts:
        run.record(f"r{pool.round}/steered", *records.standing(pool), *remarks)
    return await criticise(calls, pool) if taken.of(CRITICISE) and pool.shortlist and pool.round else pool
