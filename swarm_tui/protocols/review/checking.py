"""The second round, in which each seat judges what the others found."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from swarm_tui.kit import Answer, Malformed, Remark, Reply, Run, Seat, answers, json_form
from swarm_tui.protocols.review import drafts, prompts, report
from swarm_tui.protocols.review.calls import call, files_of, require_quorum
from swarm_tui.protocols.review.findings import Checks, Finding, Voice, judged
from swarm_tui.protocols.review.preflight import Material
from swarm_tui.protocols.review.report import Review

Job = tuple[int, Seat]
"""A part of the diff, and a seat."""


async def check(run: Run, seats: list[Seat], material: Material, found: list[Finding], work: Review) -> None:
    def others(part: int, seat: Seat) -> list[Finding]:
        return [each for each in found if each.part == part and each.finder.seat != seat.id]

    async def judge(job: Job) -> Reply[Checks]:
        part, seat = job
        own = [each for each in found if each.part == part and each.finder.seat == seat.id]
        shuffled = run.shuffled(f"r2/{part}/{seat.id}", others(part, seat))
        asked = prompts.check(run.setup.question, files_of(run, material, part), own, shuffled)
        return await run.ask(
            call(material, 2, part, seat, "checker", asked), json_form(Checks, draft=drafts.of_checks)
        )

    jobs = {job: others(*job) for job in product(range(len(material.parts)), seats) if others(*job)}
    replies = dict(zip(jobs, await run.each(jobs, judge), strict=True))
    work.findings = _judged(found, [*replies.values()])
    run.record("r2/rows", *report.rows(work))
    _require_second_family(run, work, jobs, replies)

    if owed := _passed_over(work, replies):
        late = dict(zip(owed, await run.each(owed.items(), partial(_insist, run, material)), strict=True))
        work.findings = _judged(found, [*replies.values(), *late.values()])
        run.record("r2/again/rows", *report.rows(work))
        _require_second_family(run, work, owed, late)
    work.gap = ""
    if unjudged := [each.id for each in work.findings if len(each.backers) == 1 and not each.dissent]:
        remark = Remark(
            text=f"No other seat gave a verdict on {', '.join(unjudged)}.", reduces_confidence=True
        )
        run.record("r2/unjudged", remark)
    run.record("r2/done", report.result(work))


def _passed_over(work: Review, replies: dict[Job, Reply[Checks]]) -> dict[Job, list[Finding]]:
    """By checker, the findings for which only its silence would let the review pass --fail-on."""
    if any(each.fails(work.fail_on) for each in work.findings):
        return {}
    undecided = [each for each in work.findings if each.reaches(work.fail_on) and not each.cross_checked]
    owed = {
        (part, seat): [each for each in undecided if each.part == part and each.finder.family != reply.family]
        for (part, seat), reply in replies.items()
        if isinstance(reply, Answer)
    }
    return {job: findings for job, findings in owed.items() if findings}


async def _insist(run: Run, material: Material, owed: tuple[Job, list[Finding]]) -> Reply[Checks]:
    (part, seat), findings = owed

    def judges_all(reply: Checks) -> None:
        given = {each.id for each in reply.checks if each.verdict != "duplicate"}
        if missing := [each.id for each in findings if each.id not in given]:
            raise Malformed(f"the reply neither confirms nor refutes {', '.join(missing)}")

    asked = prompts.check(run.setup.question, files_of(run, material, part), [], findings, again=True)
    first = call(material, 2, part, seat, "checker", asked)
    return await run.ask(
        replace(first, step=f"{first.step}/again"), json_form(Checks, judges_all, draft=drafts.of_checks)
    )


def _judged(found: Sequence[Finding], replies: Sequence[Reply[Checks]]) -> list[Finding]:
    voiced = ((Voice(reply.seat.id, reply.family), reply.value) for reply in answers(replies))
    return judged(found, ((voice, each) for voice, said in voiced for each in said.checks))


def _require_second_family(
    run: Run, work: Review, jobs: dict[Job, list[Finding]], replies: dict[Job, Reply[Checks]]
) -> None:
    finders = {each.id: each.finder.family for findings in jobs.values() for each in findings}
    heard: dict[str, list[Reply[Checks]]] = {id: [] for id in finders}
    for job, findings in jobs.items():
        for each in findings:
            heard[each.id].append(replies[job])
    require_quorum(run, work, "r2", ((f"the check of {id}", heard[id], {finders[id]}) for id in heard))
