"""The argument in the panes: options on the Frontier, and cruxes, requests and votes on the Board."""

from collections.abc import Iterator

from swarm_tui.kit import (
    Fact,
    Failed,
    Item,
    Pane,
    Removed,
    Round,
    counted,
    literal,
    one_line,
    without_emphasis,
    without_quotes,
)
from swarm_tui.protocols.debate.panel import Debate, Turn
from swarm_tui.protocols.debate.positions import Option, Positions, positions_of
from swarm_tui.protocols.debate.requests import ANSWER, is_met, requests_of
from swarm_tui.protocols.debate.signoff import Signed, Votes

FRONTIER = Pane(name="frontier", holds="options", empty="Each seat's position shows here as it answers.")

_CELLS = {"agree": "✓", "disagree": "✗", "unsure": "?"}
_VOTE_RANK, _REQUEST_RANK, _CRUX_RANK, _UNGROUPED_RANK = 0, 1_000, 2_000, 1_000


def arriving(talk: Debate, turn: Turn) -> Item:
    """A seat's position, until the round is over and it is grouped under an option."""
    reply, failed = turn.reply, isinstance(turn.reply, Failed)
    skipped = isinstance(reply, Failed) and reply.kind == "skipped"
    text = one_line(reply.error, 120) if isinstance(reply, Failed) else turn.position or "no position stated"
    return Item(
        pane="frontier",
        id=_row_id(turn),
        label=turn.seat.id,
        text=f"R{turn.round} {talk.panel.with_names(text)}",
        state="skipped" if skipped else "failed" if failed else "",
        tone="bad" if failed and not skipped else "plain" if turn.position else "faded",
        rank=_UNGROUPED_RANK * turn.round + talk.panel.seats.index(turn.seat),
        seat=turn.seat.id,
        step=reply.step,
    )


def frontier(talk: Debate) -> list[Fact]:
    """The option that most seats hold now comes first."""
    positions, now = positions_of(talk), len(talk.held)
    grouped = tuple(_row_id(turn) for option in positions.options for turn in option.turns)
    ranked = sorted(positions.options, key=lambda option: -len(option.holders(now)))
    rows = (row for rank, option in enumerate(ranked) for row in _option_rows(talk, positions, option, rank))
    return [Removed(pane="frontier", ids=grouped), *rows]


def board(talk: Debate) -> list[Fact]:
    rows = []
    for rank, each in enumerate(requests_of(talk), _REQUEST_RANK):
        is_open = not is_met(talk, each)
        state = (
            ("wants a file" if each.is_file else "asks you")
            if is_open
            else "attached"
            if each.is_file
            else "answered"
        )
        rows.append(
            Item(
                pane="board",
                id=each.id,
                text=talk.panel.with_names(each.text),
                state=state,
                tone="accent" if is_open else "faded",
                rank=rank,
                detail=literal(talk.answers.get(each.id, "")),
                acts=(ANSWER.kind,) if is_open and not each.is_file else (),
                attaches=each.text if is_open and each.is_file else None,
            )
        )
    for round in talk.held:
        for number, crux in enumerate(mapped.cruxes if (mapped := talk.map_of(round.number)) else ()):
            rows.append(
                Item(
                    pane="board",
                    id=f"crux/{round.number}/{number}",
                    label=f"crux R{round.number}",
                    text=talk.panel.with_names(crux),
                    tone="plain" if round is talk.held[-1] else "faded",
                    rank=_CRUX_RANK + len(talk.held) - round.number,
                )
            )
    return [Pane(name="board", holds="cruxes and quotes"), *rows] if rows else []


def offer(talk: Debate, round: Round) -> str:
    """What the gate says if the seats have just asked for something."""
    new = [each for each in requests_of(talk) if each.round == round.number and not is_met(talk, each)]
    files = sum(each.is_file for each in new)
    wants = (
        counted(count, noun)
        for count, noun in ((len(new) - files, "question"), (files, "file request"))
        if count
    )
    return f"The seats have {' and '.join(wants)} for you, on the Board." if new else ""


def votes(talk: Debate, signed: Signed) -> list[Fact]:
    seats = tuple(seat.id for seat in talk.panel.seats)
    rows = {"advice": ("The recommendation", signed.recommendation), **signed.statements}
    return [
        Pane(name="board", holds="votes, cruxes and quotes", columns=seats, grid=True),
        *(_vote_row(talk, id, *row, rank) for rank, (id, row) in enumerate(rows.items(), _VOTE_RANK)),
    ]


def _vote_row(talk: Debate, id: str, text: str, votes: Votes, rank: int) -> Item:
    reasons = [
        f"- **{seat}** {vote}: {literal(why) or 'no reason given'}"
        for seat, (vote, why) in votes.cast.items()
    ]
    return Item(
        pane="board",
        id=id,
        text=talk.panel.with_names(without_emphasis(without_quotes(text, lambda _: True))),
        state="denied" if votes.of("disagree") else "",
        tone="warning" if votes.of("disagree") else "plain",
        rank=rank,
        cells={seat: _CELLS[vote] for seat, (vote, _) in votes.cast.items()}
        | dict.fromkeys(votes.silent, "silent"),
        detail=talk.panel.with_names(
            "\n".join([*reasons, *(f"- **{seat}** gave no vote" for seat in votes.silent)])
        ),
    )


def _option_rows(talk: Debate, positions: Positions, option: Option, rank: int) -> Iterator[Item]:
    now, seats = len(talk.held), talk.panel.seats
    holders = len(option.holders(now))
    yield Item(
        pane="frontier",
        id=option.id,
        text=option.text,
        state=f"{holders} of {len(seats)}",
        tone="plain" if holders else "faded",
        rank=rank,
    )
    for place, seat in enumerate(seats):
        if not (turns := [turn for turn in option.turns if turn.seat == seat]):
            continue
        moves = [
            move for move in positions.moves if move.turn.seat == seat and option in (move.left, move.joined)
        ]
        state = ""
        if moves:
            last = moves[-1]
            state = (
                f"moved here from {last.left.id}" if last.joined is option else f"left for {last.joined.id}"
            )
        yield Item(
            pane="frontier",
            id=f"{option.id}/{seat.id}",
            label=seat.id,
            text=" ".join(f"R{turn.round}" for turn in turns),
            state=state,
            tone="faded" if turns[-1].round < now else "warning" if state else "plain",
            rank=place,
            under=option.id,
            seat=seat.id,
            step=turns[-1].reply.step,
        )


def _row_id(turn: Turn) -> str:
    return f"r{turn.round}/{turn.seat.id}"
