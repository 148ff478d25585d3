"""The points under a debate's headline: who backs it, the crux, who moved, and what to check."""

from collections.abc import Iterator

from swarm_tui.kit import literal, one_line, opening_words, stated
from swarm_tui.protocols.debate.panel import Debate
from swarm_tui.protocols.debate.positions import Move, Positions
from swarm_tui.protocols.debate.requests import is_met, requests_of
from swarm_tui.protocols.debate.signoff import STANDS, Signed

MOVED = "MOVED BECAUSE"
_REASON_CHARS = 130


def summary(talk: Debate, positions: Positions, signed: Signed | None, next_steps: str) -> Iterator[str]:
    """Each is kept short, so that all fit on the first screen. The sections below have them in full."""
    yield from _votes(talk, signed) if signed else _last_positions(talk)
    cruxes = [mapped.cruxes for round in talk.held if (mapped := talk.map_of(round.number)) and mapped.cruxes]
    if cruxes:
        yield f"**Crux:** {_short(talk, cruxes[-1][0])}"
    if talk.options.is_auto or talk.options.options:
        yield from (_move(talk, move) for move in positions.moves)
    elif reworded := dict.fromkeys(
        f"{move.turn.seat.id} in round {move.turn.round}" for move in positions.moves
    ):
        yield f"**Changed or reworded a position:** {', '.join(reworded)}."
    if failed := [
        str(round.number) for round in talk.held if talk.options.is_auto and not talk.map_of(round.number)
    ]:
        yield f"**Missing:** the map of round {', '.join(failed)}, which counts as a split."
    if wanted := [each for each in requests_of(talk) if not is_met(talk, each)]:
        more = f" (and {len(wanted) - 1} more)" if wanted[1:] else ""
        asked = "asked for" if wanted[0].is_file else "asked:"
        yield f"**Check:** the seats {asked} {_short(talk, wanted[0].text, 100)}{more}"
    elif next_steps:
        yield f"**Next:** {_short(talk, opening_words(next_steps), 100)}"


def _votes(talk: Debate, signed: Signed) -> Iterator[str]:
    votes = signed.recommendation
    silent = f" No vote from {', '.join(votes.silent)}." if votes.silent else ""
    reduced = " Confidence is reduced." if len(signed.families) < 2 else ""
    yield f"**Backed by** {', '.join(votes.of('agree')) or 'no seat'}.{silent}{reduced}"
    for seat, (vote, why) in votes.cast.items():
        if vote != "agree":
            yield f"**{seat} {STANDS[vote]}:** {_short(talk, why) or 'no reason given'}"
    denied = {id: seats for id, (_, each) in signed.statements.items() if (seats := each.of("disagree"))}
    if denied:
        first, listed = next(iter(denied)), "; ".join(f"{id} by {', '.join(denied[id])}" for id in denied)
        claim = _short(talk, signed.statements[first][0], 70)
        yield f"**The synthesis overstated agreement.** Denied: {listed}. {first} is “{claim}”"


def _last_positions(talk: Debate) -> Iterator[str]:
    flag = (
        " `-d auto` debates a split, and has them sign."
        if talk.options.style == "quick"
        else " `--signoff` asks them."
    )
    yield f"**The seats did not vote on this.**{flag}"
    for seat in talk.panel.seats:
        held = [turn for turn in talk.turns_of(seat) if turn.position]
        when = f" (round {held[-1].round})" if held and held[-1].round < len(talk.held) else ""
        position = _short(talk, held[-1].position or "") if held else "no position stated"
        yield f"**{seat.id}**{when}: {position}"


def _move(talk: Debate, move: Move) -> str:
    where = "to the majority" if move.to_majority else f"to “{_short(talk, move.joined.text, 50)}”"
    why = stated(move.turn.text, MOVED)
    reason = f": {_short(talk, opening_words(why), 100)}" if why else ", and named no reason."
    return f"**{move.turn.seat.id} moved** {where} in round {move.turn.round}{reason}"


def _short(talk: Debate, text: str, width: int = _REASON_CHARS) -> str:
    return literal(one_line(talk.panel.with_names(text), width))
