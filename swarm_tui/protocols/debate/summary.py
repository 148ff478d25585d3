"""The points under a debate's headline: who backs it, the crux, who moved, and what to check."""

from collections.abc import Iterator

from swarm_tui.kit import opening_words, stated
from swarm_tui.protocols.debate.panel import Debate
from swarm_tui.protocols.debate.positions import Move, positions_of
from swarm_tui.protocols.debate.requests import requests_of

MOVED = "MOVED BECAUSE"


def summary(talk: Debate, next_steps: str) -> Iterator[str]:
    """Each is kept short, so that all fit on the first screen. The sections below have them in full."""
    yield from talk.signed.points() if talk.signed else _last_positions(talk)
    cruxes = [crux for round in talk.held for crux in talk.cruxes_of(round.number)[:1]]
    if cruxes:
        yield f"**Crux:** {talk.short(cruxes[-1])}"
    moves = positions_of(talk).moves
    if talk.options.is_auto or talk.options.options:
        yield from (_move(talk, move) for move in moves)
    elif moves:
        reworded = dict.fromkeys(f"{move.turn.seat.id} in round {move.turn.round}" for move in moves)
        yield f"**Changed or reworded a position:** {', '.join(reworded)}."
    unmapped = [str(number) for number in talk.maps if not talk.map_of(number)]
    if unmapped:
        yield f"**Missing:** the map of round {', '.join(unmapped)}, which counts as a split."
    wanted = [request for request in requests_of(talk) if not request.is_met]
    if wanted:
        more = f" (and {len(wanted) - 1} more)" if wanted[1:] else ""
        asked = "asked for" if wanted[0].is_file else "asked:"
        yield f"**Check:** the seats {asked} {talk.short(wanted[0].text, 100)}{more}"
    elif next_steps:
        yield f"**Next:** {talk.short(opening_words(next_steps), 100)}"


def _last_positions(talk: Debate) -> Iterator[str]:
    is_quick = talk.options.style == "quick"
    cure = "`-d auto` debates a split, and has them sign." if is_quick else "`--signoff` asks them."
    yield f"**The seats did not vote on this.** {cure}"
    for seat in talk.panel.seats:
        held = [turn for turn in talk.turns_of(seat) if turn.position]
        when = f" (round {held[-1].round})" if held and held[-1].round < len(talk.held) else ""
        position = talk.short(held[-1].position or "") if held else "no position stated"
        yield f"**{seat.id}**{when}: {position}"


def _move(talk: Debate, move: Move) -> str:
    where = "to the majority" if move.to_majority else f"to “{talk.short(move.joined.text, 50)}”"
    why = stated(move.turn.text, MOVED)
    reason = f": {talk.short(opening_words(why), 100)}" if why else ", and named no reason."
    return f"**{move.turn.seat.id} moved** {where} in round {move.turn.round}{reason}"
