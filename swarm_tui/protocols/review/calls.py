"""What both rounds of a review share: how a call is made, and how many families have to answer it."""

from collections.abc import Sequence
from typing import TypeVar

from swarm_tui.domain.facts import Remark
from swarm_tui.domain.run import Call, Reply, Run, Stop, answers, failures, families
from swarm_tui.domain.seat import Seat
from swarm_tui.domain.setup import ContextFile
from swarm_tui.protocols.review import prompts, report
from swarm_tui.protocols.review.preflight import Material
from swarm_tui.protocols.review.report import Review
from swarm_tui.text.plain import one_line

T = TypeVar("T")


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


def files_of(run: Run, material: Material, part: int) -> list[ContextFile]:
    return [file for file in run.setup.context if file.on_request and file.name in material.parts[part]]


def call(material: Material, number: int, part: int, seat: Seat, role: str, asked: prompts.Prompts) -> Call:
    title, several = "Finding" if number == 1 else "Checking", len(material.parts) > 1
    step = f"r{number}/{seat.id}" + (f"/{part + 1}" if several else "")
    return Call(step, seat, role, number, *asked, (title, f"part {part + 1}") if several else (title,))
