"""The second round: each seat judges what the others found, and what earlier reviews left open."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from swarm_tui.kit import Answer, Malformed, Remark, Reply, Run, Seat, answers, json_form
from swarm_tui.protocols.review import prompts, report
from swarm_tui.protocols.review.calls import call, files_of, require_quorum
from swarm_tui.protocols.review.records import Defect, Material, Review, Vote
from swarm_tui.protocols.review.replies import Checks, draft_of_checks
from swarm_tui.protocols.review.verdicts import judged, may_judge

Job = tuple[int, Seat]
"""A part of the diff, and a seat."""

_MOST_ELSEWHERE = 40


def jobs_for(seats: Sequence[Seat], defects: Sequence[Defect]) -> dict[Job, list[Defect]]:
    every = ((part, seat) for part in sorted({each.part for each in defects}) for seat in seats)
    jobs = {job: [d for d in defects if d.part == job[0] and may_judge(job[1].id, d)] for job in every}
    return {job: asked for job, asked in jobs.items() if asked}


async def check(run: Run, seats: list[Seat], material: Material, found: list[Defect], work: Review) -> None:
    async def judge(job: Job) -> Reply[Checks]:
        (part, seat), files = job, files_of(run, material, job[0])
        shuffled = run.shuffled(f"r2/{part}/{seat.id}", jobs[job])
        asked = prompts.check(run.setup.question, files, _may_duplicate(found, jobs[job], part), shuffled)
        return await run.ask(
            call(material, 2, part, seat, "checker", asked), json_form(Checks, draft=draft_of_checks)
        )

    jobs = jobs_for(seats, found)
    replies = dict(zip(jobs, await run.each(jobs, judge), strict=True))
    work.defects = _judged(run, found, replies.values())
    run.record("r2/rows", *report.rows(work))
    _require_second_family(run, work, material, jobs, replies)

    if owed := _passed_over(work, replies):
        late = dict(zip(owed, await run.each(owed.items(), partial(_insist, run, material)), strict=True))
        work.defects = _judged(run, found, [*replies.values(), *late.values()])
        run.record("r2/again/rows", *report.rows(work))
        _require_second_family(run, work, material, owed, late)
    work.gap = ""
    for each in work.defects:
        each.stale &= not each.is_open  # it was asked about, and silence leaves it as it was
    if silent := [each.id for each in work.defects if each.unjudged and not (each.votes or each.duplicates)]:
        remark = Remark(text=f"No other seat gave a verdict on {', '.join(silent)}.", reduces_confidence=True)
        run.record("r2/unjudged", remark)
    run.record("r2/done", report.result(work))


def _may_duplicate(found: Sequence[Defect], asked: Sequence[Defect], part: int) -> list[Defect]:
    """The findings that a seat does not judge here. If there are too many, the nearest are kept."""
    ids, files = {each.id for each in asked}, {each.spot.file for each in asked}
    others = (each for each in found if each.id not in ids and not each.fixed)
    return sorted(others, key=lambda each: (each.spot.file not in files, each.part != part))[:_MOST_ELSEWHERE]


def _passed_over(work: Review, replies: dict[Job, Reply[Checks]]) -> dict[Job, list[Defect]]:
    undecided = work.undecided
    owed = {
        (part, seat): [each for each in undecided if each.part == part and each.finder.family != reply.family]
        for (part, seat), reply in replies.items()
        if isinstance(reply, Answer)
    }
    return {job: defects for job, defects in owed.items() if defects}


async def _insist(run: Run, material: Material, owed: tuple[Job, list[Defect]]) -> Reply[Checks]:
    (part, seat), defects = owed

    def judges_all(reply: Checks) -> None:
        given = {each.id for each in reply.checks if each.verdict != "duplicate"}
        if missing := [each.id for each in defects if each.id not in given]:
            raise Malformed(f"the reply neither confirms nor refutes {', '.join(missing)}")

    asked = prompts.check(run.setup.question, files_of(run, material, part), [], defects, again=True)
    first = call(material, 2, part, seat, "checker", asked)
    return await run.ask(
        replace(first, step=f"{first.step}/again"), json_form(Checks, judges_all, draft=draft_of_checks)
    )


def _judged(run: Run, found: Sequence[Defect], replies: Iterable[Reply[Checks]]) -> list[Defect]:
    ballots = (
        (
            each.id,
            Vote(seat=reply.seat.id, family=reply.family, **each.model_dump(exclude={"id", "of"})),
            each.of,
        )
        for reply in answers(replies)
        for each in reply.value.checks
    )
    return judged(found, ballots, min(2, len(run.setup.families)))


def _require_second_family(
    run: Run,
    work: Review,
    material: Material,
    jobs: dict[Job, list[Defect]],
    replies: dict[Job, Reply[Checks]],
) -> None:
    """Findings of one part and one finder have the same checkers, so they share one quorum."""
    groups: dict[tuple[int, Vote | None], dict[Job, Reply[Checks]]] = {}
    for job, defects in jobs.items():
        for each in defects:
            groups.setdefault((each.part, each.finder if each.is_new else None), {})[job] = replies[job]
    named = (
        (
            "the check" + f" of part {part + 1}" * (len(material.parts) > 1),
            [*heard.values()],
            {finder.family} if finder else set(),
        )
        for (part, finder), heard in groups.items()
    )
    require_quorum(run, work, "r2", named)
