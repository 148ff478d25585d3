"""What both rounds of a review share: how a call is made, and how many families have to answer it."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from swarm_tui.kit import Call, ContextFile, Prompt, Reply, Run, Seat, Stop, check_quorum
from swarm_tui.protocols.review import report
from swarm_tui.protocols.review.records import Material, Review

T = TypeVar("T")


def require_quorum(
    run: Run, work: Review, key: str, groups: Iterable[tuple[str, Sequence[Reply[T]], set[str]]]
) -> None:
    """Each group is a name, its replies, and the families that count already. All need two families."""
    stops = []
    for where, replies, heard_before in groups:
        try:
            check_quorum(run, "/".join([key, where, *heard_before]), where, replies, 2, heard_before)
        except Stop as stop:
            stops.append(stop)
    if stops:
        work.gap = str(stops[0])
        run.record(f"{key}/incomplete", report.result(work))
        raise Stop(f"The review is incomplete. {work.gap}", (each for stop in stops for each in stop.failed))


def files_of(run: Run, material: Material, part: int) -> list[ContextFile]:
    """There is no part if only earlier findings are to be judged."""
    names = set(material.parts[part] if material.parts else ())
    return [file for file in run.setup.context if file.on_request and file.name in names]


def call(material: Material, number: int, part: int, seat: Seat, role: str, prompt: Prompt) -> Call:
    title, several = "Finding" if number == 1 else "Checking", len(material.parts) > 1
    step = f"r{number}/{seat.id}" + (f"/{part + 1}" if several else "")
    return Call(
        step, seat, role, number, prompt, section=(title, f"part {part + 1}") if several else (title,)
    )
