"""The second round: each seat judges what the others found, and what earlier reviews left open."""

from collections.abc import Callable, Sequence

from swarm_tui.kit import Answer, Call, Form, Malformed, Remark, Reply, Seat, answers, json_form
from swarm_tui.protocols.review import prompts
from swarm_tui.protocols.review.records import Defect, Vote
from swarm_tui.protocols.review.replies import Checks, draft_of_checks
from swarm_tui.protocols.review.verdicts import may_judge
from swarm_tui.protocols.review.work import CHECKING, Work

Jobs = dict[tuple[int, Seat], list[Defect]]
"""For a part of the diff and a seat, the findings to judge."""

_MOST_ELSEWHERE = 40


def jobs_for(seats: Sequence[Seat], defects: Sequence[Defect]) -> Jobs:
    jobs = {
        (part, seat): [defect for defect in defects if defect.part == part and may_judge(seat.id, defect)]
        for part in sorted({defect.part for defect in defects})
        for seat in seats
    }
    return {job: asked for job, asked in jobs.items() if asked}


async def check(work: Work) -> None:
    work.enter("Checking", then="the report")
    jobs = jobs_for(work.panel.seats, work.found)
    replies = await _vote(work, jobs, _asking)
    passed_over: Jobs = {}
    for (part, seat), reply in zip(jobs, replies, strict=True):
        for defect in work.review.undecided:
            if isinstance(reply, Answer) and defect.part == part and defect.finder.family != reply.family:
                passed_over.setdefault((part, seat), []).append(defect)
    if passed_over:
        work.view.show("r2/passed-over")
        await _vote(work, passed_over, _insisting)

    work.review.gap, silent = "", []
    for defect in work.review.defects:
        defect.stale &= not defect.is_open  # it was asked about, and silence leaves it as it was
        if defect.unjudged and not (defect.votes or defect.duplicates):
            silent.append(defect.id)
    if silent:
        remark = Remark(text=f"No other seat gave a verdict on {', '.join(silent)}.", reduces_confidence=True)
        work.view.update("r2/unjudged", remark)
    work.view.show("r2/done")


async def _vote(
    work: Work, jobs: Jobs, how: Callable[[Work, int, Seat, list[Defect]], tuple[Call, Form[Checks]]]
) -> list[Reply[Checks]]:
    replies = await work.panel.ask_all(how(work, part, seat, asked) for (part, seat), asked in jobs.items())
    for answer in answers(replies):
        for said in answer.value.checks:
            vote = Vote(seat=answer.seat.id, family=answer.family, **said.model_dump(exclude={"id", "of"}))
            work.ballots.append((said.id, vote, said.of))
    work.count_ballots()

    # Findings of one part and one finder have the same checkers, so they share one quorum.
    groups: dict[tuple[int, Vote | None], list[Reply[Checks]]] = {}
    for asked, reply in zip(jobs.values(), replies, strict=True):
        for group in dict.fromkeys(
            (defect.part, defect.finder if defect.is_new else None) for defect in asked
        ):
            groups.setdefault(group, []).append(reply)
    where = "the check of part {}" if len(work.material.parts) > 1 else "the check"
    quorums = (
        (where.format(part + 1), heard, {finder.family} if finder else set())
        for (part, finder), heard in groups.items()
    )
    work.require_quorums(CHECKING, quorums)
    return replies


def _asking(work: Work, part: int, seat: Seat, asked: list[Defect]) -> tuple[Call, Form[Checks]]:
    """It is also shown the findings that these may duplicate. If there are too many, the nearest are kept."""
    ids, files = {defect.id for defect in asked}, {defect.spot.file for defect in asked}
    others = [defect for defect in work.found if defect.id not in ids and not defect.fixed]
    others.sort(key=lambda defect: (defect.spot.file not in files, defect.part != part))
    shuffled = work.run.shuffled(f"r2/{part}/{seat.id}", asked)
    prompt = prompts.check(work.run.setup.question, work.files(part), others[:_MOST_ELSEWHERE], shuffled)
    return work.call(CHECKING, part, seat, prompt), json_form(Checks, draft=draft_of_checks)


def _insisting(work: Work, part: int, seat: Seat, asked: list[Defect]) -> tuple[Call, Form[Checks]]:
    def judges_all(reply: Checks) -> None:
        given = {said.id for said in reply.checks if said.verdict != "duplicate"}
        missing = [defect.id for defect in asked if defect.id not in given]
        if missing:
            raise Malformed(f"the reply neither confirms nor refutes {', '.join(missing)}")

    prompt = prompts.check(work.run.setup.question, work.files(part), [], asked, again=True)
    return work.call(CHECKING, part, seat, prompt, "/again"), json_form(
        Checks, judges_all, draft=draft_of_checks
    )
