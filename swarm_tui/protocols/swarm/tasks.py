"""One task: make it, try it out, break it and fix it, until it passes or is blocked."""

from collections.abc import Sequence

from swarm_tui.kit import Failed, Malformed, Record, Remark, answers, failures, json_form
from swarm_tui.protocols.swarm import files, handover, prompts, records
from swarm_tui.protocols.swarm.calls import ask_group, ask_lead, judge
from swarm_tui.protocols.swarm.domains import BREAKER, FIXER, MAKER
from swarm_tui.protocols.swarm.plan import ancestors
from swarm_tui.protocols.swarm.trials import try_out
from swarm_tui.protocols.swarm.verdicts import BREAKER_WORDS, PASS, verdict_form
from swarm_tui.protocols.swarm.work import Place, Swarm, TaskWork, Trial

MOST_FIXES = 2


class Selection(Record):
    choice: int
    why: str = ""


async def run_task(work: Swarm, job: TaskWork) -> None:
    if work.halted:
        raise work.halted
    needed = {task.id for task in ancestors(job.task, [each.task for each in work.tasks])}
    earlier = [each for each in work.tasks if each.task.id in needed]
    if blocked := [each for each in earlier if not each.passed]:
        causes = tuple(failed for each in blocked for failed in each.caused_by)
        job.block(f"It depends on {', '.join(each.task.id for each in blocked)}, which is blocked.", causes)
        return
    while await make(work, job, earlier) and await break_it(work, job, earlier) is False:
        if job.fixes == MOST_FIXES:
            job.block(f"{_shortfall(job)} after {MOST_FIXES} fixes.", job.caused_by)
            return
        job.sent_back_because.append(_why_sent_back(job))
        job.fixes += 1


async def make(work: Swarm, job: TaskWork, earlier: Sequence[TaskWork]) -> bool:
    """Whether there is a piece of work to judge."""
    role, critical = FIXER if job.fixes else MAKER, job.task.critical
    place = job.place.at(f"{FIXER}/{job.fixes}" if job.fixes else MAKER)
    _enter(work, job, place, f"fix {job.fixes}" if job.fixes else "making")
    parts = (*prompts.about_task(work, job.task, earlier), *handover.to_improve_on(job))
    alone, turn = role == MAKER and not critical, work.tasks.index(job)
    replies = await ask_group(
        work, place, role, parts, alone=alone, critical=critical, turn=turn, share=_share(work, job)
    )
    if not (candidates := answers(replies)):
        job.block(f"Its {role} gave no usable output.", tuple(failures(replies)))
        return False
    trials = await try_out(work, job, place, candidates, earlier)
    job.trial = await select(work, job, place, trials)
    return True


async def select(work: Swarm, job: TaskWork, place: Place, trials: list[Trial]) -> Trial:
    """The lead chooses only among those that came furthest, and is not asked where there is no choice."""
    trials = work.run.shuffled(place.key, trials)
    best = [each for each in trials if each.is_sound] or [each for each in trials if not each.error]
    if len(best) < 2:
        return (best or trials)[0]

    def check(selection: Selection) -> None:
        if not 1 <= selection.choice <= len(best):
            raise Malformed(f"choice has to be a number from 1 to {len(best)}")

    prompt = prompts.select(work, (prompts.task_text(job.task), *handover.candidates(work, best)))
    reply = await ask_lead(work, place.at("select", "select"), "select", prompt, json_form(Selection, check))
    if isinstance(reply, Failed):
        remark = Remark(text=f"No node could choose in {place.title}, so one candidate was taken by lot.")
        work.run.record(f"{reply.step}/lot", remark)
        return best[0]
    return best[reply.value.choice - 1]


async def break_it(work: Swarm, job: TaskWork, earlier: Sequence[TaskWork]) -> bool | None:
    """Whether it passed. None if no breaker gave a verdict, which blocks the task."""
    assert job.trial
    if not job.trial.is_sound:
        job.findings, job.caused_by = (handover.flaw(job.trial.error, job.trial.ran),), ()
        return False
    place = job.place.at(f"{BREAKER}/{job.fixes + 1}")
    _enter(work, job, place, "breaking")
    parts = (*prompts.about_task(work, job.task, earlier), *handover.to_break(work, job.trial))
    form, turn = verdict_form(BREAKER_WORDS), work.tasks.index(job)
    replies = await ask_group(work, place, BREAKER, parts, form, turn=turn, share=_share(work, job))
    if not (judgment := judge(work, place, BREAKER, replies, BREAKER_WORDS)):
        job.block("No breaker gave a verdict.", tuple(failures(replies)))
        return None
    verdict, job.findings, job.caused_by = judgment.verdict, judgment.findings, judgment.unparseable
    job.verdicts.append(verdict)
    job.warnings = judgment.warnings
    if verdict == PASS:
        job.state = "passed"
    return job.passed


def _share(work: Swarm, job: TaskWork) -> files.Share | None:
    """A task that names no files gets them all. Files that were attached after the plan go to every task."""
    if not job.task.files:
        return None
    attached = work.run.setup.context
    in_play = [job.trial.diff if job.trial else "", *job.findings]
    names = files.named(attached, job.task.files) | files.mentioned(attached, in_play)
    names |= {file.name for file in attached[work.files_at_plan :]}
    return files.Share(attached, names) if len(names) < len(attached) else None


def _why_sent_back(job: TaskWork) -> str:
    if job.trial and job.trial.error:
        return "its edits were refused"
    return "it failed the check" if job.failed_check else "a breaker did not pass it"


def _shortfall(job: TaskWork) -> str:
    if job.trial and job.trial.error:
        return "Its edits were still refused"
    return "The check still failed" if job.failed_check else "It was still short of PASS"


def _enter(work: Swarm, job: TaskWork, place: Place, state: str) -> None:
    work.run.record(f"{place.key}/state", records.task(work, job.entering(state)))
