"""A review: every seat reads every part of the diff blind, and then judges what the others found."""

from swarm_tui.kit import Remark, Result, Run, Setup
from swarm_tui.protocols.review import report
from swarm_tui.protocols.review.checking import check, jobs_for
from swarm_tui.protocols.review.finding import find
from swarm_tui.protocols.review.preflight import ReviewOptions
from swarm_tui.protocols.review.proving import owed_a_test, prove, rerun_tests
from swarm_tui.protocols.review.records import Material
from swarm_tui.protocols.review.work import Work, seating


async def review(run: Run, options: ReviewOptions) -> Result:
    work = Work(run, options)
    if options.prove:
        await rerun_tests(work)
    await find(work)
    taken = await run.gate("r1", "after the findings", after=1)
    if taken.wrap_up and jobs_for(work.panel.seats, work.found):
        work.review.gap = "The user wrapped up before the findings were checked."
        work.view.update("wrapped", Remark(text=work.review.gap, reduces_confidence=True))
        return report.result(work.review)
    if options.prove:
        await prove(work)
    await check(work)
    await run.gate("r2", "after the checks", after=2)
    return report.result(work.review)


def count_calls(setup: Setup, options: ReviewOptions) -> tuple[int, int]:
    material, seats = Material.model_validate(setup.material), seating(setup)
    finders, checkers = len(seats) * len(material.parts), len(jobs_for(seats, material.carried))
    provers = len(owed_a_test(material.carried)) if options.prove else 0
    return finders + checkers, finders + 2 * provers + max(finders, checkers, len(seats) if provers else 0)
