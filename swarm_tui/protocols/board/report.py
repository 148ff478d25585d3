"""A board's report, outcome and files. Code writes them all, from a Board and nothing of a run."""

from collections.abc import Iterable

from pydantic import JsonValue

from swarm_tui.kit import Artifact, Result, literal, one_line, paragraphs
from swarm_tui.protocols.board.signals import Board, Signal, decimal
from swarm_tui.protocols.board.view import bullets

_TOP = 3


def result(board: Board, ending: str) -> Result:
    """`ending` is a sentence on what ended the run."""
    recommendations = [each for each in board.open if each.kind in ("idea", "decision")][:_TOP]
    risks = [each for each in board.open if each.kind == "risk"][:_TOP]
    conflicts = [each for each in board.open if each.kind == "question" or board.contested(each)]
    evidence = [each for each in board.signals if each.kind == "evidence" and each.status != "discarded"]
    resolved = [each for each in board.signals if each.status == "resolved"]
    sections = {
        "Top recommendations": _listed(board, recommendations) or "None.",
        "Top risks": _listed(board, risks) or "None.",
        "Unresolved conflicts": _listed(board, conflicts, "reinforce", "object") or "None.",
        "Why the board converged there": paragraphs(ending, _why(board, [*recommendations, *risks])),
        "Evidence": _listed(board, evidence),
        "Resolved": _listed(board, resolved, "resolve"),
    }
    written = (f"## {heading}\n\n{body}" for heading, body in sections.items() if body and board.tick)
    outcome: dict[str, JsonValue] = {
        "converged": board.converged,
        "board": board_json(board),
        "recommendations": [each.id for each in recommendations],
        "risks": [each.id for each in risks],
        "conflicts": [each.id for each in conflicts],
    }
    answer = paragraphs(
        *(
            f"## {heading}\n\n" + ("\n".join(f"- {literal(each.content)}" for each in signals) or "None.")
            for heading, signals in (("Top recommendations", recommendations), ("Top risks", risks))
        )
    )
    return Result(
        outcome=outcome,
        headline=one_line(leaders[0].content)
        if (leaders := recommendations or board.open)
        else "Nothing is open on the board.",
        advice=sections["Top recommendations"],
        dissent=sections["Unresolved conflicts"],
        consequences=sections["Top risks"],
        options=tuple(each.content for each in board.open if each.kind in ("idea", "decision")),
        report=paragraphs(*written),
        answer=answer,
    )


def files(board: Board) -> list[Artifact]:
    lines = "".join(f"{move.model_dump_json()}\n" for move in board.moves)
    return [
        Artifact(path="board.json", content=board_json(board)),
        Artifact(path="signals.jsonl", content=lines),
    ]


def board_json(board: Board) -> dict[str, JsonValue]:
    signals: list[JsonValue] = [
        {
            "id": each.id,
            "kind": each.kind,
            "content": each.content,
            "status": each.status,
            "support": each.support / 100,
            "objection": each.objection / 100,
            "strength": each.strength / 100,
            "created_by": each.created_by,
            "last_touched_tick": each.last_touched_tick,
            "links": [*each.links],
        }
        for each in board.signals
    ]
    return {"tick": board.tick, "signals": signals}


def _listed(board: Board, signals: Iterable[Signal], *with_reasons_to: str) -> str:
    lines = []
    for each in signals:
        lines.append(f"- **{each.id}** ({each.kind}, {decimal(each.strength)}): {literal(each.content)}")
        lines.append(bullets((move for move in board.moves_on(each) if move.action in with_reasons_to), "  "))
    return "\n".join(filter(None, lines))


def _why(board: Board, leaders: Iterable[Signal]) -> str:
    lines = []
    for each in leaders:
        opponents = ", ".join(dict.fromkeys(move.role for move in board.moves_on(each, "object")))
        sides = f"backed by {', '.join(each.backers)}, and opposed by {opponents or 'nobody'}"
        lines.append(f"- **{each.id}** was {literal(sides)}.")
    for each in filter(board.fading, board.open):
        fall = f"from {decimal(max(each.strengths))} to {decimal(each.strength)}"
        lines.append(f"- {each.id} faded {fall}, untouched since tick {each.last_touched_tick}.")
    if merges := bullets(move for move in board.moves if move.action == "merge_duplicate" and move.changed):
        lines.append(merges)
    return "\n".join(lines) if board.signals else "Nothing was posted."
