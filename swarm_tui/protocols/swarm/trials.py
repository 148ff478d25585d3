"""What code finds out about a piece of work before a model judges it: whether it applies, and passes."""

from collections.abc import Sequence
from dataclasses import replace

from swarm_tui.kit import Answer, Change, Line, apply_changes
from swarm_tui.protocols.swarm import view
from swarm_tui.protocols.swarm.checking import check
from swarm_tui.protocols.swarm.work import Place, Swarm, TaskWork, Trial

NO_EDIT = "the reply holds no edit to any file, and this task needs one. Write the change as a unified diff"


async def make_patch(work: Swarm, key: str, changes: Sequence[Change]) -> dict[str, str]:
    """The run's patch becomes these changes. Returns the errors of those that do not apply, by id."""
    applied = await apply_changes(
        work.run, f"{key}/diffs", changes, work.folder, work.material.folder_shown_as
    )
    work.patch, work.diffstat = applied.patch, applied.diffstat
    return applied.errors


def log_refusal(work: Swarm, place: Place, diff: str, error: str) -> None:
    problem = error.partition("\n")[0]
    line = Line(text=f"{diff} was refused: {problem}", tone="warning", section=(*place.section, "checks"))
    work.run.record(f"{place.key}/flaw", line)


async def try_out(
    work: Swarm, job: TaskWork, place: Place, candidates: Sequence[Answer[str]], earlier: Sequence[TaskWork]
) -> list[Trial]:
    """One trial for each different candidate. Two that come to the same patch count as one."""
    before = [other.change for other in earlier]

    def changes(answer: Answer[str]) -> list[Change]:
        return [*before, job.change.model_copy(update={"reply": answer.text})]

    async def apply(answer: Answer[str]) -> Trial:
        key, shown_as = f"{answer.step}/diffs", work.material.folder_shown_as
        applied = await apply_changes(work.run, key, changes(answer), work.folder, shown_as)
        error = applied.errors.get(job.task.id, "") if work.folder or work.domain == "code" else ""
        if not error and not applied.last and work.needs_edits and job.task.edits:
            error = NO_EDIT
        if error:
            log_refusal(work, replace(place, key=answer.step), f"The diff of {answer.node}", error)
        return Trial(answer, error, applied.last, applied.patch)

    async def run(trial: Trial) -> Trial:
        if trial.error or not trial.patch:
            return trial
        at = replace(place, key=trial.answer.step)
        return replace(trial, ran=await check(work, at, changes(trial.answer), f"{trial.answer.node}'s work"))

    different: dict[str, Trial] = {}
    for trial in await work.run.each(candidates, apply):
        different.setdefault(trial.patch if trial.diff else trial.answer.text.strip(), trial)
    if not _check_binds(work, job, earlier):
        return list(different.values())
    job.state = "checking"
    view.show_task(work, job, f"{place.key}/checking")
    trials = await work.run.each(different.values(), run)
    job.checks += [trial.ran for trial in trials if trial.ran]
    return trials


def _check_binds(work: Swarm, job: TaskWork, earlier: Sequence[TaskWork]) -> bool:
    """A command that fails on the untouched tree, as with tests written first, binds only the whole patch."""
    baseline = work.material.baseline
    return baseline is not None and (baseline.passed or job.is_repair or len(earlier) + 1 == len(work.tasks))
