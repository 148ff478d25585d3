"""A review: every seat reads every part of the diff blind, and then judges what the others found."""

from collections.abc import Sequence
from itertools import product
from typing import TypeVar

from pydantic import TypeAdapter

from swarm_tui.domain.facts import Line, Pane, Remark, Result, Stage
from swarm_tui.domain.forms import json_form
from swarm_tui.domain.plain import one_line
from swarm_tui.domain.run import Answer, Call, Reply, Run, Stop, answers, failures, families
from swarm_tui.domain.seat import Seat, seat_id
from swarm_tui.domain.setup import ContextFile, Setup
from swarm_tui.protocols.review import prompts, report, source
from swarm_tui.protocols.review.findings import Checks, Finding, Findings, Voice, judged, ranked
from swarm_tui.protocols.review.preflight import Material, ReviewOptions
from swarm_tui.protocols.review.report import Review

T = TypeVar("T")
_LONE_NODE_SEATS = 2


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
    lone = len(setup.nodes) == 1
    seats: dict[str, Seat] = {}
    for number, node in enumerate(setup.nodes * (_LONE_NODE_SEATS if lone else 1), 1):
        name = seat_id(f"{node.name}-{number}" if lone else node.name, seats)
        seats[name] = Seat(id=name, node=node.name, title="reviewer")
    return list(seats.values())


async def find(run: Run, seats: list[Seat], material: Material, staged: bool, work: Review) -> list[Finding]:
    async def read(job: tuple[int, Seat]) -> Reply[Findings]:
        part, seat = job
        asked = prompts.find(run.setup.question, _files(run, material, part))
        return await run.ask(_call(material, 1, part, seat, "finder", asked), json_form(Findings))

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
    require_quorum(
        run,
        work,
        1,
        [[replies[part, seat] for seat in seats] for part in range(len(material.parts))],
        [set()] * len(material.parts),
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


async def check(run: Run, seats: list[Seat], material: Material, found: list[Finding], work: Review) -> None:
    def others(part: int, seat: Seat) -> list[Finding]:
        return [each for each in found if each.part == part and each.finder.seat != seat.id]

    async def judge(job: tuple[int, Seat]) -> Reply[Checks]:
        part, seat = job
        own = [each for each in found if each.part == part and each.finder.seat == seat.id]
        shuffled = run.shuffled(f"r2/{part}/{seat.id}", others(part, seat))
        asked = prompts.check(run.setup.question, _files(run, material, part), own, shuffled)
        return await run.ask(_call(material, 2, part, seat, "checker", asked), json_form(Checks))

    jobs = [job for job in product(range(len(material.parts)), seats) if others(*job)]
    replies = dict(zip(jobs, await run.each(jobs, judge), strict=True))
    given = (
        (Voice(reply.seat.id, reply.family), each)
        for reply in answers(replies.values())
        for each in reply.value.checks
    )
    work.findings = judged(found, given)
    by_finding = [[reply for job, reply in replies.items() if each in others(*job)] for each in found]
    run.record("r2/rows", *report.rows(work))
    require_quorum(run, work, 2, by_finding, [{each.finder.family} for each in found])
    work.gap = ""
    if unjudged := [each.id for each in work.findings if len(each.backers) == 1 and not each.dissent]:
        remark = Remark(
            text=f"No other seat gave a verdict on {', '.join(unjudged)}.", reduces_confidence=True
        )
        run.record("r2/unjudged", remark)
    run.record("r2/done", report.result(work))


def require_quorum(
    run: Run, work: Review, number: int, groups: Sequence[Sequence[Reply[T]]], heard: Sequence[set[str]]
) -> None:
    """Every part has to be read by two families, and every finding seen by a family besides its finder's."""
    needed = 1 if run.setup.settings.allow_one_family else 2
    counts = [
        len(families(group) | before) if answers(group) else 0
        for group, before in zip(groups, heard, strict=True)
    ]
    short = [group for group, count in zip(groups, counts, strict=True) if count < needed]
    failed = {each.step: each for group in short or groups for each in failures(group)}
    if short:
        what = "read a part of the diff" if number == 1 else "checked a finding"
        causes = "; ".join(
            dict.fromkeys(f"{each.node}: {one_line(each.error, 200)}" for each in failed.values())
        )
        work.gap = f"Too few families {what} ({causes or 'those that answered are of one'})."
        run.record(f"r{number}/incomplete", report.result(work))
        cure = "Mend or swap a node, then resume." if failed else "Resume with --allow-one-family."
        raise Stop(f"The review is incomplete. {work.gap} {cure}", failed.values())
    remarks = [Remark(text=f"{each.seat.id} gave no answer at {each.step}.") for each in failed.values()]
    if 1 in counts and len(run.setup.families) > 1:
        remarks.append(Remark(text=f"Only one family answered in round {number}.", reduces_confidence=True))
    run.record(f"r{number}/quorum", *remarks)


def _files(run: Run, material: Material, part: int) -> list[ContextFile]:
    return [file for file in run.setup.context if file.on_request and file.name in material.parts[part]]


def _call(material: Material, number: int, part: int, seat: Seat, role: str, asked: prompts.Prompts) -> Call:
    title, several = "Finding" if number == 1 else "Checking", len(material.parts) > 1
    step = f"r{number}/{seat.id}" + (f"/{part + 1}" if several else "")
    return Call(step, seat, role, number, *asked, (title, f"part {part + 1}") if several else (title,))
