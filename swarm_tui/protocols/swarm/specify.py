"""Phase 2: write the specification, and review it in at most three cycles."""

from dataclasses import replace

from swarm_tui.kit import Change, History, Remark, Stop, quoted, required
from swarm_tui.protocols.swarm import handover, prompts
from swarm_tui.protocols.swarm.calls import ask_group, judge, merge
from swarm_tui.protocols.swarm.checking import check
from swarm_tui.protocols.swarm.domains import REVIEW, REVISE, SENIOR, SYNTHESIS
from swarm_tui.protocols.swarm.merges import SPECIFICATION_HEADINGS, Merge
from swarm_tui.protocols.swarm.trials import log_refusal, make_patch
from swarm_tui.protocols.swarm.verdicts import APPROVED, REJECTED, REVIEW_WORDS, verdict_form
from swarm_tui.protocols.swarm.work import Blocker, Judgment, Place, Swarm

PHASE = Place.of(2)
REVIEW_CYCLES = 2
"""The senior reviewer's is the third."""


async def specify(work: Swarm) -> None:
    work.enter("specify")
    history: list[History] = []
    first = await draft(work, PHASE.at(SYNTHESIS, "draft"), SYNTHESIS, ())
    if first.agreement != "AGREED":
        await revise(work, 0, [f"The first drafts did not agree. Contradictions: {first.contradictions}"])
    for cycle in range(1, REVIEW_CYCLES + 1):
        judgment = await review(work, PHASE.at(f"{REVIEW}/{cycle}", f"review {cycle}"), REVIEW, ())
        work.reviews.append(judgment.verdict)
        if judgment.verdict == APPROVED:
            break
        remark = Remark(text=f"Review {cycle} rejected the specification.", reduces_confidence=True)
        work.view.update(f"p2/{REVIEW}/{cycle}/rejected", remark)
        history += prompts.rejected_draft(work.specification, judgment.findings, cycle)
        await revise(work, cycle, list(judgment.findings))
    if work.reviews[-1] == REJECTED or not work.has_tasks:
        await senior_review(work, history)


async def draft(work: Swarm, place: Place, role: str, parts: prompts.Parts) -> Merge:
    replies = await ask_group(work, place, role, (quoted("summary", work.summary), *parts))
    outputs = required(replies, f"Phase 2 failed, as {role} gave no usable output")
    merged = await merge(work, place.at("merge", "merge"), outputs, SPECIFICATION_HEADINGS)
    work.specification = merged.body
    work.view.show(f"{place.key}/document")
    return merged


async def revise(work: Swarm, cycle: int, findings: list[str]) -> None:
    place = PHASE.at(f"{REVISE}/{cycle}", f"revision {cycle}" if cycle else "revision")
    objections = (quoted("objection", finding) for finding in findings)
    await draft(work, place, REVISE, (quoted("specification", work.specification), *objections))


async def review(work: Swarm, place: Place, role: str, history: prompts.Parts) -> Judgment:
    summary = History("the Phase 1 summary", quoted("summary", work.summary))
    parts = (summary, *history, quoted("specification", work.specification))
    replies = await ask_group(work, place, role, parts, verdict_form(REVIEW_WORDS))
    judgment = judge(work, place, role, replies, REVIEW_WORDS)
    if not judgment:
        raise Stop.no_answer("No reviewer gave a verdict, so nothing is approved", replies)
    work.warnings += [warning for warning in judgment.warnings if warning not in work.warnings]
    flaw = await check_specification(work, place)
    if flaw:
        return replace(judgment, verdict=REJECTED, findings=(*judgment.findings, flaw), unparseable=())
    return judgment


async def senior_review(work: Swarm, history: list[History]) -> None:
    judgment = await review(work, PHASE.at(SENIOR, "senior review"), SENIOR, tuple(history))
    work.senior = judgment.verdict
    if judgment.verdict == REJECTED:
        how = "gave an unparseable verdict, which counts as rejecting" if judgment.unparseable else "rejected"
        evidence = "\n\n".join(judgment.findings)
        raise Blocker(f"The senior reviewer {how} the specification.", evidence, judgment.unparseable)


async def check_specification(work: Swarm, place: Place) -> str | None:
    """Where the specification is itself the work, its patch has to apply, and to pass. Returns the flaw."""
    if work.has_tasks:
        return None
    change = Change(id="specification", reply=work.specification)
    error = (await make_patch(work, place.key, [change])).get(change.id)
    work.ran = work.material.baseline
    if work.folder and error:
        log_refusal(work, place, "The diff", error)
        return handover.flaw(error)
    if work.ran and work.patch:
        work.ran = await check(work, place, [change], "the patch")
    return handover.flaw("", work.ran) if work.ran and not work.ran.passed else None
