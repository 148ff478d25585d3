"""A board as rows of its pane. It needs a Board and nothing of a run."""

from collections.abc import Iterable

from swarm_tui.kit import Item, Pane, Tone, literal, one_line, paragraphs
from swarm_tui.protocols.board.signals import QUIET_TICKS, Board, Move, Signal, decimal

_ACTS = ("reinforce", "object", "merge", "resolve")
_DID = {"create": "created", "reinforce": "reinforced", "object": "objected to", "resolve": "resolved"}


def pane(board: Board) -> Pane:
    empty = "Signals show here as the roles post them."
    return Pane(name="board", holds="signals", caption=convergence(board), empty=empty, main=True)


def items(board: Board) -> list[Item]:
    closed = [each for each in board.signals if each.status != "open"]
    closed.sort(key=lambda each: each.status == "discarded")
    # Rank 0, between the two, is where signals arrive.
    ranked = (*enumerate(board.open, -len(board.open)), *enumerate(closed, 1))
    return [_item(board, signal, rank) for rank, signal in ranked]


def convergence(board: Board) -> str:
    if not board.signals:
        return "An empty board does not converge."
    quiet = min(board.quiet_ticks, QUIET_TICKS)
    gauge = f"{'●' * quiet}{'○' * (QUIET_TICKS - quiet)}"
    if board.converged:
        return f"{gauge} Converged: ticks {board.tick - 1} and {board.tick} were quiet"
    if quiet:
        return f"{gauge} Tick {board.tick} was quiet; one more converges"
    return f"{gauge} Still moving: {board.stirred[-1] if board.stirred else 'no tick was quiet'}"


def told(move: Move) -> str:
    """A move in words, with its reason."""
    if move.error:
        what = "took an invalid action" if move.action == "invalid" else "gave no answer"
        return f"{move.role} {what}: {one_line(move.error, 200)}"
    if move.action == "noop":
        did = "let the board stand"
    elif move.action == "reinforce" and not move.changed:
        did = f"backed {move.target_id} again, which adds nothing"
    elif move.action != "merge_duplicate":
        did = f"{_DID[move.action]} {move.changed[0]}"
    elif move.changed:
        did = f"merged {move.changed[1]} into {move.changed[0]}"
    else:
        did = f"found {move.target_id} and {move.duplicate_id} merged already"
    did += f", against {move.contradicts}" if move.contradicts else ""
    reason = one_line(move.rationale)
    return f"{move.role} {did}: {reason}" if reason else f"{move.role} {did}"


def bullets(moves: Iterable[Move], indent: str = "") -> str:
    return "\n".join(f"{indent}- Tick {move.tick}: {literal(told(move))}" for move in moves)


def _item(board: Board, signal: Signal, rank: int) -> Item:
    state, tone = _standing(board, signal)
    return Item(
        pane="board",
        id=signal.id,
        text=signal.content,
        state=state,
        tone=tone,
        rank=rank,
        tags=("yours",) if signal.from_file else (signal.kind,),
        bar=signal.strength / 100,
        series=tuple(each / 100 for each in signal.strengths),
        numbers={"backers": len(signal.backers)},
        detail=_detail(board, signal),
        acts=_ACTS if signal.status == "open" else (),
    )


def _standing(board: Board, signal: Signal) -> tuple[str, Tone]:
    if signal.status != "open":
        return ("resolved", "good") if signal.status == "resolved" else ("merged", "faded")
    if board.contested(signal):
        return "contested", "warning"
    if signal.from_file and not board.moves_on(signal):
        return "untouched", "faded"
    return ("fading", "faded") if board.fading(signal) else ("", "plain")


def _detail(board: Board, signal: Signal) -> str:
    decay = signal.decay(board.tick)
    raw = signal.support - signal.objection - decay
    terms = (
        f"support {decimal(signal.support)} − objection {decimal(signal.objection)} − decay {decimal(decay)}"
    )
    held = "" if raw == signal.strength else ", held between 0 and 1"
    facts = [
        f"Backed by {literal(', '.join(signal.backers)) or 'nobody'}.",
        f"Last touched in tick {signal.last_touched_tick}.",
        f"Linked to {literal(', '.join(signal.links))}." if signal.links else "",
    ]
    return paragraphs(
        f"{terms} = **{decimal(signal.strength)}**{held}",
        " ".join(facts).strip(),
        "### Actions",
        bullets(board.moves_on(signal)),
    )
