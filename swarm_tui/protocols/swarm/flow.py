"""A swarm, from the task to the deliverable. Phases 2 and 3 have files of their own."""

from contextlib import suppress
from typing import Annotated

from pydantic import BeforeValidator

from swarm_tui.kit import (
    Record,
    Remark,
    Result,
    Run,
    Stop,
    answers,
    failures,
    json_form,
    no_answer,
    opening_words,
    required,
)
from swarm_tui.protocols.swarm import acts, documents, prompts, records, standing
from swarm_tui.protocols.swarm.calls import OUTPUT, ask_group, ask_lead, merge
from swarm_tui.protocols.swarm.domains import ANALYSIS, DOMAINS, INGEST, DomainName
from swarm_tui.protocols.swarm.merges import SUMMARY_HEADINGS
from swarm_tui.protocols.swarm.options import SwarmOptions
from swarm_tui.protocols.swarm.plan import steered
from swarm_tui.protocols.swarm.preflight import Material
from swarm_tui.protocols.swarm.produce import critical_blocker, plan_tasks, produce, reopen
from swarm_tui.protocols.swarm.specify import check_specification, specify
from swarm_tui.protocols.swarm.work import Blocker, Place, Swarm, TaskWork

_DOMAIN_NAMES = {str(name): name for name in DOMAINS}


class Classified(Record):
    domain: Annotated[
        DomainName | None, BeforeValidator(lambda value: _DOMAIN_NAMES.get(str(value).strip().lower()))
    ]
    deliverable: str | None = None


class WrappedUp(Exception):
    """The user asked at a gate to go to the summary with what exists."""


async def swarm(run: Run, options: SwarmOptions) -> Result:
    work = Swarm(run, options, Material.model_validate(run.setup.material))
    run.record("opening", *records.opening(work))
    try:
        try:
            await classify(work)
            if not options.quick:
                await gather(work)
                await document_gate(work, 1)
                await specify(work)
                await document_gate(work, 2)
            if work.has_tasks:
                await plan_tasks(work)
                await plan_gate(work)
                await produce(work)
            while await last_gate(work):
                await produce(work)
        except WrappedUp as wrapped:
            run.record("wrapped", *records.wrapped_up(work, str(wrapped)))
        return await deliver(work)
    except Stop as stop:
        run.record("blocker", *records.blocked(work, stop))
        raise


async def classify(work: Swarm) -> None:
    domain, deliverable = work.options.given_domain, work.options.deliverable
    if not domain:
        reply = await ask_lead(
            work, Place.of(0).at("classify"), "classify", prompts.classify(work), json_form(Classified)
        )
        said = required(reply, "No node could tell the task's domain").value
        domain, deliverable = said.domain, deliverable or (said.deliverable or "").strip()
        if not domain or not deliverable:
            domain, deliverable = await ask_user_for_domain(work)
    if domain in work.material.lacking:
        raise Blocker(work.material.lacking[domain])
    work.domain, work.deliverable = domain, deliverable or DOMAINS[domain].deliverable
    work.run.record("p0/domain", *records.domain(work))


async def ask_user_for_domain(work: Swarm) -> tuple[DomainName, str | None]:
    work.run.record("p0/unclear", records.unclear_domain())
    asks = "The lead cannot tell the domain or the deliverable. Choose them on the Board, then continue."
    unclear = f"The task's domain or deliverable is unclear; give --domain, one of {', '.join(DOMAINS)}."
    unanswered = Blocker(
        unclear, way_on="Start again with `--domain`, or resume in a terminal and choose there."
    )
    taken = await work.run.gate("domain", "before Phase 1", asks=asks, unanswered=unanswered)
    if not (chosen := taken.of(acts.CHOOSE_DOMAIN)):
        raise Blocker(unclear)
    return _DOMAIN_NAMES[chosen[-1].choice or "code"], chosen[-1].text or work.options.deliverable


async def gather(work: Swarm) -> None:
    phase, roles = Place.of(1), (INGEST, ANALYSIS)
    work.run.record("p1/stage", records.stage(1))
    branches = await work.run.each(roles, lambda role: ask_group(work, phase.at(role), role, ()))
    if silent := {
        role: replies for role, replies in zip(roles, branches, strict=True) if not answers(replies)
    }:
        failed = [each for replies in silent.values() for each in failures(replies)]
        raise no_answer(f"Phase 1 failed, as {' and '.join(silent)} gave no usable output", failed)
    outputs = [answer for replies in branches for answer in answers(replies)]
    merged = await merge(work, phase.at("merge", "merge"), outputs, SUMMARY_HEADINGS)
    work.summary = merged.body
    if merged.irreconcilable:
        work.run.record("p1/irreconcilable", *records.document(work, 1))
        raise Blocker("Phase 1 failed, as its findings are irreconcilable.", merged.contradictions)


async def document_gate(work: Swarm, phase: int) -> None:
    work.run.record(f"p{phase}/done", *records.document(work, phase, editable=True))
    taken = await work.run.gate(f"p{phase}", f"after Phase {phase}", after=phase)
    for act in taken.of(acts.EDIT_DOCUMENT):
        if phase == 1:
            work.summary = act.text
        elif act.text != work.specification.strip():
            work.specification, work.unreviewed = act.text, True
    if work.unreviewed:
        remark = Remark(text="The user edited the specification, which is unreviewed as it stands.")
        work.run.record("p2/edited", remark)
        await check_specification(work, Place.of(2).at("edited"))
    work.run.record(f"p{phase}/closed", *records.document(work, phase))
    if taken.wrap_up:
        raise WrappedUp(f"after Phase {phase}")


async def plan_gate(work: Swarm) -> None:
    planned = [each.task for each in work.tasks]
    work.run.record("p3/planned", *records.tasks(work, acts.TASK_ACTS))
    taken = await work.run.gate("plan", "after the plan")
    work.tasks = [TaskWork(task) for task in steered(planned, taken.acts)]
    work.run.record("p3/settled", *records.tasks(work), *records.dropped(work, planned))
    if taken.wrap_up:
        raise WrappedUp("after the plan")


async def last_gate(work: Swarm) -> bool:
    """Whether the user had tasks reopened. If not, a blocked critical task stops the run."""
    blocker = critical_blocker(work)
    # A resume may yet unblock the task, so no gate is passed, and the lead writes no summary.
    if blocker and not blocker.final:
        report = documents.deliverable(work, f"The run stopped. {blocker}")
        work.run.record("p3/delivered", *records.delivered(work, report))
        raise blocker
    work.run.record(f"{work.key}/redoable", *records.tasks(work, (acts.REDO_TASK,)))
    name, title = ("blocked", "at the blocked tasks") if blocker else ("p3", "after Phase 3")
    if work.redos:
        name, title = f"redo-{work.redos}", f"after redo {work.redos}"
    taken = await work.run.gate(name, title, after=3 if name == "p3" else None)
    if ids := {id for act in taken.of(acts.REDO_TASK) for id in act.targets}:
        reopen(work, ids)
        return True
    work.run.record(f"{work.key}/final", *records.tasks(work))
    if blocker:
        with suppress(Stop):  # a summary that fails must not hide what really stopped the run
            await deliver(work)
        raise blocker
    return False


async def summarize(work: Swarm) -> str:
    if work.options.quick:
        return documents.quick_summary(work)
    place = Place.of(3).at("summary", "summary")
    reply = await ask_lead(work, place, "summary", prompts.summary(work), OUTPUT)
    return required(reply, "No node could write the summary").text


async def deliver(work: Swarm) -> Result:
    work.run.record("p3/summary/stage", records.last_stage())
    summary = await summarize(work)
    report = documents.deliverable(work, summary)
    work.run.record("p3/delivered", *records.delivered(work, report))
    return Result(
        outcome=documents.outcome(work),
        headline=standing.headline(work) or opening_words(summary),
        summary=standing.summary(work),
        exit_status=int(standing.check_status(work) == "failed"),
        advice=summary,
        dissent=documents.blocked_tasks(work),
        consequences=documents.open_items(work),
        report=report,
        brief=prompts.shared(work),
        answer=documents.work_alone(work),
    )
