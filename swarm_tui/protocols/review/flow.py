"""A review: every seat reads every part of the diff blind, and then judges what the others found."""

from collections.abc import Sequence
from itertools import count, islice, product

from swarm_tui.kit import (
    Answer,
    Line,
    Pane,
    Remark,
    Reply,
    Result,
    Run,
    Seat,
    Setup,
    Stage,
    json_form,
    seats_by_node,
)
from swarm_tui.protocols.review import prompts, report, source
from swarm_tui.protocols.review.calls import call, files_of, require_quorum
from swarm_tui.protocols.review.checking import check, jobs_for
from swarm_tui.protocols.review.diffs import diffs_in, short_hash
from swarm_tui.protocols.review.preflight import ReviewOptions
from swarm_tui.protocols.review.proving import Prover, owed_a_test
from swarm_tui.protocols.review.records import Defect, Material, Review, Unplaced, Vote, words_of
from swarm_tui.protocols.review.replies import Reported, Reports, draft_of_findings
from swarm_tui.protocols.review.spots import Spot
from swarm_tui.protocols.review.verdicts import judged

_MOST_NAMED = 3


async def review(run: Run, options: ReviewOptions) -> Result:
    material, seats = Material.model_validate(run.setup.material), seating(run.setup)
    reasons = material.scope.reasons or dict.fromkeys(material.left_out, "binary, or may hold secrets")
    work = Review(
        root=material.root,
        scope=material.scope.model_copy(update={"reasons": reasons}),
        fail_on=options.fail_on,
        defects=judged(material.carried, ()),
        unplaced=[*material.unplaced],
    )
    run.seat(*seats)
    empty = "Findings show here once every seat has read the diff."
    pane = Pane(name="frontier", holds="findings", main=True, empty=empty)
    run.record(
        "opening",
        pane,
        Stage(title="Finding", then="proving" if options.prove else "checking"),
        *report.facts(work),
    )

    prover = Prover(run, material, options.staged) if options.prove else None
    if prover:
        material = await prover.rerun()
    found = await find(run, seats, material, options.staged, work)
    if (await run.gate("r1", "after the findings", after=1)).wrap_up and jobs_for(seats, found):
        work.gap = "The user wrapped up before the findings were checked."
        run.record("wrapped", Remark(text=work.gap, reduces_confidence=True))
        return report.result(work)

    if prover:
        await prover.prove(seats, found)
        work.defects = judged(found, ())
        run.record("prove/done", *report.facts(work))
    run.record("r2/stage", Stage(title="Checking", then="the report"))
    await check(run, seats, material, found, work)
    run.record("r2/pane", pane.model_copy(update={"empty": "No findings."}))
    await run.gate("r2", "after the checks", after=2)
    return report.result(work)


def count_calls(setup: Setup, options: ReviewOptions) -> tuple[int, int]:
    material, seats = Material.model_validate(setup.material), seating(setup)
    finders, checkers = len(seats) * len(material.parts), len(jobs_for(seats, material.carried))
    provers = len(owed_a_test(material.carried)) if options.prove else 0
    return finders + checkers, finders + provers + max(finders, checkers, len(seats) * bool(provers))


def seating(setup: Setup) -> list[Seat]:
    """A lone node fills two seats, so that there is someone to check."""
    return seats_by_node(setup, "reviewer", lone=2)


async def find(run: Run, seats: list[Seat], material: Material, staged: bool, work: Review) -> list[Defect]:
    """The earlier findings and the new ones, before any is judged."""

    async def read(job: tuple[int, Seat]) -> Reply[Reports]:
        part, seat = job
        known = [each for each in material.carried if each.part == part and (each.stale or not each.is_open)]
        asked = prompts.find(run.setup.question, files_of(run, material, part), known)
        return await run.ask(
            call(material, 1, part, seat, "finder", asked), json_form(Reports, draft=draft_of_findings)
        )

    jobs = list(product(range(len(material.parts)), seats))
    replies = dict(zip(jobs, await run.each(jobs, read), strict=True))
    answered = [(part, reply) for (part, _), reply in replies.items() if isinstance(reply, Answer)]
    reported = [
        (part, Vote(seat=reply.seat.id, family=reply.family), said)
        for part, reply in answered
        for said in reply.value.findings
    ]
    found, numbers = (
        [each.model_copy(deep=True) for each in material.carried],
        count(work.scope.last_number + 1),
    )
    places = await _places(run, material, staged, [said for _, _, said in reported])
    for (part, finder, said), (spot, *named) in zip(reported, places, strict=True):
        if spot:
            defect = Defect(id=f"f{next(numbers)}", said=said, spot=spot, finder=finder, part=part)
            _add(found, _as_checkers_need_it(run, material, defect, named))
        else:
            work.unplaced.append(Unplaced(said=said, finder=finder))
    progress: dict[str, object] = {"last_number": next(numbers) - 1}
    if any(reply.node != reply.seat.node for _, reply in answered):
        progress["settings"] = ""  # other nodes were swapped in, so no later review may build on this one
    work.scope, work.defects = work.scope.model_copy(update=progress), judged(found, ())

    line = Line(text=f"Findings reported: {len(reported)}; in no file that exists: {len(work.unplaced)}")
    run.record("r1/done", line, *report.facts(work))
    by_part = {part: [replies[part, seat] for seat in seats] for part, _ in jobs}
    require_quorum(
        run, work, "r1", ((f"part {n + 1} of the diff", each, set()) for n, each in by_part.items())
    )
    return found


async def _places(
    run: Run, material: Material, staged: bool, reported: Sequence[Reported]
) -> list[list[Spot | None]]:
    """For each finding its own spot, and then those of the code that it names."""
    groups = [[source.place_of(each), *source.mentions(each)] for each in reported]
    found = iter(await source.locate(run, material, staged, [place for group in groups for place in group]))
    return [[*islice(found, len(group))] for group in groups]


def _as_checkers_need_it(
    run: Run, material: Material, defect: Defect, named: Sequence[Spot | None]
) -> Defect:
    """With the code that its part of the diff does not show."""
    diffs = diffs_in(files_of(run, material, defect.part))
    if source.shows(diffs, defect.spot):
        defect.spot = defect.spot.model_copy(update={"surroundings": ""})
    unseen = (each for each in named if each and each.surroundings and not source.shows(diffs, each))
    others = (
        each for each in unseen if each.file != defect.spot.file or each.code not in ("", defect.spot.code)
    )
    defect.named = tuple(islice(others, _MOST_NAMED))
    return defect


def _add(found: list[Defect], defect: Defect) -> None:
    """A repeat of an earlier finding goes under it at once, and keeps that one's id and status."""
    earlier = (each for each in found if not each.is_new and (each.is_open or each.status == "dismissed"))
    if known := next(filter(defect.repeats, earlier), None):
        if all(each.finder != defect.finder for each in known.group):
            known.duplicates.append(defect)
        return
    twins = (each.fingerprint for each in found if each.is_new and defect.repeats(each))
    taken, spot = {each.fingerprint for each in found}, defect.spot
    hashes = (short_hash(spot.file, spot.text, words_of(defect.said.title), number) for number in count())
    defect.fingerprint = next(twins, None) or next(each for each in hashes if each not in taken)
    found.append(defect)
