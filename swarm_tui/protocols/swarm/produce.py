"""Phase 3: plan the tasks, then make, break and fix each as soon as those it depends on have passed."""

import asyncio
from collections.abc import Sequence

from swarm_tui.kit import (
    Answer,
    Failed,
    Malformed,
    Record,
    Remark,
    answers,
    failures,
    json_form,
    quoted,
    required,
)
from swarm_tui.protocols.swarm import patching, prompts, records
from swarm_tui.protocols.swarm.calls import ask_group, ask_lead, judge, take_accord, usable
from swarm_tui.protocols.swarm.domains import BREAKER, DECOMPOSE, FIXER, MAKER
from swarm_tui.protocols.swarm.plan import ancestors, in_order, plan_form
from swarm_tui.protocols.swarm.verdicts import BREAKER_WORDS, FAIL, PASS, verdict_form
from swarm_tui.protocols.swarm.work import Blocker, Place, Swarm, TaskWork

PHASE = Place.of(3)
MOST_FIXES = 2


class Selection(Record):
    choice: int
    why: str = ""


async def plan_tasks(work: Swarm) -> None:
    work.run.record("p3/stage", records.stage(3))
    specification = quoted("specification", work.specification)
    replies = await ask_group(work, PHASE.at(DECOMPOSE), DECOMPOSE, (specification,))
    outputs = work.run.shuffled("p3/plan", usable(replies, f"Phase 3 failed, as {DECOMPOSE}"))
    parts, place = (specification, *prompts.anonymous(outputs, "Breakdown")), PHASE.at("plan", "plan")
    reply = await ask_lead(work, place, "plan", prompts.plan(work, parts), plan_form(work.options.max_tasks))
    plan = take_accord(work, place, required(reply, "No node could make the plan"), len(outputs))
    work.tasks = [TaskWork(task) for task in in_order(plan.tasks)]


async def produce(work: Swarm) -> None:
    work.run.record("p3/tasks/stage", records.task_stage())
    ended = {each.task.id: asyncio.Event() for each in work.tasks}

    async def in_its_turn(job: TaskWork) -> None:
        try:
            for needed in job.task.depends_on:
                await ended[needed].wait()
            await run_task(work, job)
            work.run.record(f"p3/{job.task.id}/ended", *records.task_ended(work, job))
        finally:
            ended[job.task.id].set()

    await work.run.each(work.tasks, in_its_turn)
    passed = [job for job in work.tasks if job.passed]
    checked = await check_changes(work, "p3/all", [_change(job) for job in passed])
    work.patch = checked.patch
    for job in (job for job in passed if job.task.id in checked.errors):
        problem = checked.errors[job.task.id]
        if work.run.setup.folder:
            job.block(f"With the other passed diffs in place, {problem}.")
            work.run.record(f"p3/{job.task.id}/conflict", *records.task_ended(work, job))
        else:
            work.run.record(
                f"p3/{job.task.id}/no-patch", Remark(text=f"{job.task.id} is not in the patch: {problem}.")
            )
    work.run.record("p3/tasks/done", *records.progress(work))


async def run_task(work: Swarm, job: TaskWork) -> None:
    if work.halted:
        raise work.halted
    needed = {task.id for task in ancestors(job.task, [each.task for each in work.tasks])}
    earlier = [each for each in work.tasks if each.task.id in needed]
    if blocked := [each for each in earlier if not each.passed]:
        causes = tuple(failed for each in blocked for failed in each.caused_by)
        job.block(f"It depends on {', '.join(each.task.id for each in blocked)}, which is blocked.", causes)
        return
    place, parts = PHASE.at(job.task.id, job.task.id), prompts.about_task(work, job.task, earlier)
    if not await make(work, job, place.at(MAKER), MAKER, parts):
        return
    while await break_it(work, job, place.at(f"{BREAKER}/{job.fixes + 1}"), parts, earlier) is False:
        if job.fixes == MOST_FIXES:
            job.block(f"It was still short of PASS after {MOST_FIXES} fixes.", job.caused_by)
            return
        job.fixes += 1
        flaws = (*parts, *prompts.to_fix(job))
        if not await make(work, job, place.at(f"{FIXER}/{job.fixes}"), FIXER, flaws):
            return


async def make(work: Swarm, job: TaskWork, place: Place, role: str, parts: prompts.Parts) -> bool:
    _enter(work, job, place, "making" if role == MAKER else f"fix {job.fixes}")
    critical = job.task.critical
    alone, turn = role == MAKER and not critical, work.tasks.index(job)
    replies = await ask_group(work, place, role, parts, alone=alone, critical=critical, turn=turn)
    if candidates := answers(replies):
        job.result = await select(work, job, place, candidates)
    else:
        job.block(f"Its {role} gave no usable output.", tuple(failures(replies)))
    return bool(candidates)


async def select(work: Swarm, job: TaskWork, place: Place, candidates: list[Answer[str]]) -> Answer[str]:
    if len(candidates) == 1:
        return candidates[0]
    candidates = work.run.shuffled(place.key, candidates)

    def check(selection: Selection) -> None:
        if not 1 <= selection.choice <= len(candidates):
            raise Malformed(f"choice has to be a number from 1 to {len(candidates)}")

    parts = (prompts.task_text(job.task), *prompts.anonymous(candidates, "Candidate"))
    reply = await ask_lead(
        work, place.at("select", "select"), "select", prompts.select(work, parts), json_form(Selection, check)
    )
    if isinstance(reply, Failed):
        remark = Remark(text=f"No node could choose at {reply.step}, so one candidate was taken by lot.")
        work.run.record(f"{reply.step}/lot", remark)
        return candidates[0]
    return candidates[reply.value.choice - 1]


async def break_it(
    work: Swarm, job: TaskWork, place: Place, parts: prompts.Parts, earlier: Sequence[TaskWork]
) -> bool | None:
    """Whether it passed. None if no breaker gave a verdict, which blocks the task."""
    assert job.result
    _enter(work, job, place, "breaking")
    parts = (*parts, quoted("work", job.result.text))
    replies = await ask_group(
        work, place, BREAKER, parts, verdict_form(BREAKER_WORDS), turn=work.tasks.index(job)
    )
    if not (judgment := judge(work, place, BREAKER, replies, BREAKER_WORDS)):
        job.block("No breaker gave a verdict.", tuple(failures(replies)))
        return None
    verdict, job.findings, job.caused_by = judgment.verdict, judgment.findings, judgment.unparseable
    if work.run.setup.folder:
        checked = await check_changes(work, place.key, [_change(each) for each in (*earlier, job)])
        if error := checked.errors.get(job.task.id):
            work.run.record(f"{place.key}/flaw", records.flaw(place, error))
            verdict, job.findings, job.caused_by = FAIL, (*job.findings, diff_flaw(error)), ()
    job.verdicts.append(verdict)
    if verdict == PASS:
        job.state = "passed"
    return job.passed


def critical_blocker(work: Swarm) -> Blocker | None:
    blocked = [job for job in work.tasks if job.task.critical and not job.passed]
    if not blocked:
        return None
    reason = " ".join(f"The critical task {job.task.id} is blocked. {job.blocked_by}" for job in blocked)
    evidence = "\n\n".join(records.evidence(job) for job in work.tasks if not job.passed)
    mendable = all(job.caused_by for job in blocked)
    return Blocker(reason, evidence, tuple(each for job in blocked for each in job.caused_by if mendable))


async def check_changes(work: Swarm, key: str, changes: Sequence[patching.Change]) -> patching.Checked:
    request = patching.Request(
        folder=work.run.setup.folder, shown_as=work.material.folder_shown_as, changes=tuple(changes)
    )
    value = await work.run.effect(f"{key}/diffs", patching.EFFECT, request.model_dump(mode="json"))
    return patching.Checked.model_validate(value)


def diff_flaw(error: str) -> str:
    return f"Critical flaw, found by applying the diff: {error}."


def _change(job: TaskWork) -> patching.Change:
    return patching.Change(
        id=job.task.id, reply=job.result.text if job.result else "", depends_on=job.task.depends_on
    )


def _enter(work: Swarm, job: TaskWork, place: Place, state: str) -> None:
    job.state = state
    work.run.record(f"{place.key}/state", records.task(work, job))
