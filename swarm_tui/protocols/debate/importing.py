"""A claude-octopus debate as a journal. What its files do not say, such as times and costs, stays unknown."""

from collections.abc import Iterator

from pydantic import JsonValue

from swarm_tui.kit import (
    UNKNOWN_FAMILY,
    Artifact,
    Fact,
    Item,
    NodeInfo,
    Pane,
    Remark,
    Result,
    Seat,
    Setup,
    Stage,
    Tone,
    Usage,
    closed,
    demoted,
    estimate_tokens,
    one_line,
    paragraphs,
    seat_id,
    stated,
)
from swarm_tui.kit.importing import Source
from swarm_tui.kit.importing import events as ev
from swarm_tui.protocols.debate import PROTOCOL
from swarm_tui.protocols.debate.octopus import DELIVERABLE, SYNTHESIS, Folder, read_folder
from swarm_tui.protocols.debate.panel import MODERATOR

_UNKNOWNS = "Its files hold no prompts, times or costs, and its tokens are estimated from the answers alone."


def import_debate(source: Source) -> list[ev.Event] | None:
    if not (folder := read_folder(source)):
        return None
    return [event.model_copy(update={"at": folder.started}) for event in _events(folder)]


def _events(folder: Folder) -> Iterator[ev.Event]:
    seats = {MODERATOR: Seat(id=MODERATOR, node=MODERATOR, title=MODERATOR)}
    for name in (name for name in folder.advisors if name != MODERATOR):
        seats[name] = Seat(id=seat_id(name, {seat.id for seat in seats.values()}), node=name, title="advisor")
    lead, *nodes = (NodeInfo(name=name, kind="imported") for name in seats)
    moderator, *advisors = seats.values()
    yield ev.RunStarted(
        id="",
        protocol=PROTOCOL.name,
        protocol_version=PROTOCOL.version,
        options={**folder.brief, "rounds": folder.planned},
        setup=Setup(question=folder.question, nodes=tuple(nodes), lead=lead),
    )
    yield from (ev.Seated(seat=seat) for seat in (*advisors, moderator))
    pages = (Artifact(path=name, content=text) for name, text in folder.pages.items())
    yield ev.Recorded(
        key="opening", facts=(Pane(name="frontier", holds="positions"), Remark(text=_UNKNOWNS), *pages)
    )

    for number, answers in folder.rounds.items():
        facts: list[Fact] = [Stage(title=f"Round {number}")]
        for rank, seat in enumerate((*advisors, moderator)):
            if (text := answers.get(seat.node, "")).strip():
                yield from _call(f"r{number}/{seat.id}", seat, number, (f"Round {number}",), text)
                facts.append(Artifact(path=f"rounds/r{number:03}_{seat.id}.md", content=text))
            if seat is not moderator:
                facts += _turn(seat, rank, number, text.strip())
        yield ev.Recorded(key=f"r{number}/done", facts=tuple(facts))
        yield ev.GateReached(name=f"r{number}", title=f"after round {number}", after=number)
        yield ev.GatePassed(name=f"r{number}")

    if synthesis := folder.pages.get(SYNTHESIS, "").strip():
        yield from _call("synthesis", moderator, len(folder.rounds), ("Synthesis",), synthesis)
    yield ev.Recorded(key="result", facts=(*_shortfalls(folder), _result(folder, advisors, synthesis)))
    if synthesis:
        yield ev.RunEnded(status="done")
    else:
        yield ev.RunEnded(status="interrupted", reason="It has no synthesis.", final=True)


def _call(step: str, seat: Seat, number: int, section: tuple[str, ...], text: str) -> Iterator[ev.Event]:
    yield ev.CallStarted(
        step=step, seat=seat.id, node=seat.node, role=seat.title, round=number, section=section
    )
    usage = Usage(output_tokens=estimate_tokens(text), tokens_estimated=True)
    yield ev.CallEnded(step=step, family=UNKNOWN_FAMILY, reply=text, usage=usage)


def _turn(seat: Seat, rank: int, number: int, text: str) -> list[Fact]:
    """Its advisors are not asked for a POSITION line, so an answer's first words mostly stand in for one."""
    step, position = f"r{number}/{seat.id}", stated(text, "POSITION")
    opening = " ".join(line for line in text[:2000].split("\n") if not line.startswith("#"))
    tone: Tone = "plain" if position else "faded" if text else "bad"
    row = Item(
        pane="frontier",
        id=step,
        label=f"R{number}",
        text=position or one_line(opening or text, 120) or "no answer",
        tone=tone,
        rank=number,
        under=seat.id,
        seat=seat.id,
        step=step if text else None,
    )
    missing = [] if text else [Remark(text=f"{seat.id} has no answer in round {number}.")]
    return [
        Item(pane="frontier", id=seat.id, text=seat.title, tone="faded", rank=rank, seat=seat.id),
        row,
        *missing,
    ]


def _shortfalls(folder: Folder) -> Iterator[Remark]:
    yield from (Remark(text=f"Its {path} could not be read as text.") for path in sorted(folder.unread))
    if folder.unused:
        yield Remark(text=f"Not imported, as they are no advisor's last answer: {', '.join(folder.unused)}.")
    if folder.planned and len(folder.rounds) < folder.planned:
        yield Remark(
            text=f"Its files hold {len(folder.rounds)} of the {folder.planned} rounds that were planned."
        )
    for number, answers in folder.rounds.items():
        if sum(bool(text.strip()) for name, text in answers.items() if name != MODERATOR) < 2:
            yield Remark(text=f"Fewer than two advisors answered in round {number}.", reduces_confidence=True)


def _result(folder: Folder, advisors: list[Seat], synthesis: str) -> Result:
    body = synthesis.partition("\n")[2] if synthesis.startswith("# ") and "\n" in synthesis else synthesis
    deliverable = folder.pages.get(DELIVERABLE, "").strip()
    report = paragraphs(
        f"# Debate: {one_line(folder.question, 200)}",
        closed(body.strip()) or "There is no synthesis.",
        f"## Deliverable\n\n{demoted(deliverable, 3)}" if deliverable else "",
    )
    described: list[JsonValue] = [
        {
            "seat": seat.id,
            "node": seat.node,
            "family": UNKNOWN_FAMILY,
            "role": seat.title,
            "positions": [
                stated(answers.get(seat.node, ""), "POSITION") for answers in folder.rounds.values()
            ],
            "scores": [None] * len(folder.rounds),
        }
        for seat in advisors
    ]
    return Result(outcome={"advisors": described}, report=report)
