"""A review: every seat reads every part of the diff blind, and then judges what the others found."""

from itertools import product

from pydantic import TypeAdapter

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
from swarm_tui.protocols.review import drafts, prompts, report, source
from swarm_tui.protocols.review.calls import call, files_of, require_quorum
from swarm_tui.protocols.review.checking import check
from swarm_tui.protocols.review.findings import Finding, Findings, Voice, ranked
from swarm_tui.protocols.review.preflight import Material, ReviewOptions
from swarm_tui.protocols.review.report import Review


async def review(run: Run, options: ReviewOptions) -> Result:
    material, seats = Material.model_validate(run.setup.material), seating(run.setup)
    work = Review(run.setup.question, options.fail_on, material.left_out)
    run.seat(*seats)
    pane = Pane(
        name="frontier",
        holds="findings",
        main=True,
        empty="Findings show here once every seat has read the diff.",
    )
    run.record("opening", pane, Stage(title="Finding", then="checking"), report.result(work))

    found = await find(run, seats, material, options.staged, work)
    if (await run.gate("r1", "after the findings", after=1)).wrap_up and found:
        work.gap = "The user wrapped up before the findings were checked."
        run.record("wrapped", Remark(text=work.gap, reduces_confidence=True))
        return report.result(work)

    run.record("r2/stage", Stage(title="Checking", then="the report"))
    await check(run, seats, material, found, work)
    await run.gate("r2", "after the checks", after=2)
    return report.result(work)


def count_calls(setup: Setup, options: ReviewOptions) -> tuple[int, int]:
    finders = len(seating(setup)) * len(Material.model_validate(setup.material).parts)
    return finders, 2 * finders


def seating(setup: Setup) -> list[Seat]:
    """A lone node fills two seats, so that there is someone to check."""
    return seats_by_node(setup, "reviewer", lone=2)


async def find(run: Run, seats: list[Seat], material: Material, staged: bool, work: Review) -> list[Finding]:
    async def read(job: tuple[int, Seat]) -> Reply[Findings]:
        part, seat = job
        asked = prompts.find(run.setup.question, files_of(run, material, part))
        return await run.ask(
            call(material, 1, part, seat, "finder", asked), json_form(Findings, draft=drafts.of_findings)
        )

    jobs = list(product(range(len(material.parts)), seats))
    replies = dict(zip(jobs, await run.each(jobs, read), strict=True))
    reported = [
        (part, reply, said)
        for (part, _), reply in replies.items()
        if isinstance(reply, Answer)
        for said in reply.value.findings
    ]
    spots = await locate(run, material, staged, [(said.file.strip(), said.line) for _, _, said in reported])
    found: list[Finding] = []
    for (part, reply, said), spot in zip(reported, spots, strict=True):
        if spot:
            said = said.model_copy(update={"file": spot.file})
            found.append(
                Finding(f"f{len(found) + 1}", said, spot.code, part, Voice(reply.seat.id, reply.family))
            )
    work.findings, work.dropped = ranked(found), len(reported) - len(found)
    line = Line(text=f"Findings: {len(found)}; dropped, as their file or line does not exist: {work.dropped}")
    run.record("r1/done", line, *report.rows(work), report.result(work))
    by_part = {part: [replies[part, seat] for seat in seats] for part, _ in jobs}
    require_quorum(
        run, work, "r1", ((f"part {n + 1} of the diff", each, set()) for n, each in by_part.items())
    )
    return found


async def locate(
    run: Run, material: Material, staged: bool, places: list[tuple[str, int]]
) -> list[source.Spot | None]:
    spots = source.in_diff(run.setup.context, material.root, places)
    if all(spots):
        return spots
    lookup = source.Lookup(
        root=material.root, staged=staged, left_out=material.left_out, places=tuple(places)
    )
    looked_up = await run.effect("r1/places", source.EFFECT, lookup.model_dump(mode="json"))
    elsewhere = TypeAdapter(list[source.Spot | None]).validate_python(looked_up)
    return [spot or other for spot, other in zip(spots, elsewhere, strict=True)]
