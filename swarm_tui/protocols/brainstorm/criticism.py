"""A round of criticism: the personas attack the short list, and the synthesizer weighs it again."""

from swarm_tui.kit import Answer, Line, Remark, Reply, answers, causes, failures
from swarm_tui.protocols.brainstorm import records
from swarm_tui.protocols.brainstorm.calls import Calls, section
from swarm_tui.protocols.brainstorm.pool import Pool
from swarm_tui.protocols.brainstorm.replies import Criticism
from swarm_tui.protocols.brainstorm.rounds import find_axis, reweigh


async def criticise(calls: Calls, pool: Pool) -> Pool:
    """It adds no candidate. If a call fails, the short list stands as it was, and the report says so."""
    run, key = calls.run, f"r{pool.round}/criticism"
    run.record(
        f"{key}/start", Line(text="A round of criticism on the short list", section=section(pool.round))
    )
    groups = [pool.axes] if calls.options.mode == "batched" else [(axis,) for axis in pool.axes]
    before = pool
    replies: list[Reply[Criticism]] = await run.each(groups, lambda axes: calls.criticism(before, axes))
    for each in (each for answer in answers(replies) for each in answer.value.critiques):
        pool = pool.critiqued(each.target, find_axis(pool, each.axis), each.weakness)

    failed = failures(replies)
    if answers(replies):
        weighed = await calls.reweighing(pool)
        pool = reweigh(pool, weighed.value) if isinstance(weighed, Answer) else pool
        failed += failures([weighed])
    remarks = [Remark(text=f"The round of criticism is incomplete ({causes(failed)}).")] if failed else []
    run.record(f"{key}/done", *records.standing(pool), *remarks)
    return pool
