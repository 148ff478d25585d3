"""An eval's figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from pydantic import JsonValue

from swarm_tui.kit import Fact, Item, Line, Reply, Result, Tally, literal, one_line, paragraphs, table
from swarm_tui.protocols.evaluation.scoring import majority, wilson_interval

ARMS = ("single", "vote", "debate")


@dataclass(frozen=True)
class Arm:
    answer: str | None
    replies: tuple[Reply[str], ...]

    @property
    def calls(self) -> int:
        return sum(len(reply.attempts) for reply in self.replies)


@dataclass(frozen=True)
class Scored:
    number: int
    question: str
    right: str
    arms: dict[str, Arm]
    held: list[list[str | None]]
    """By seat of the debate, its answer in each round."""

    @property
    def moves(self) -> list[tuple[str, str]]:
        """A seat's answer in one round and in the next, where it gave both."""
        return [(before, after) for seat in self.held for before, after in pairwise(seat) if before and after]

    @property
    def unanimous(self) -> bool:
        """Whether all the debate's seats gave one answer in the blind round. Silence is not agreement."""
        return len(blind := {seat[0] for seat in self.held}) == 1 and None not in blind

    def got_right(self, arm: str) -> bool:
        return self.arms[arm].answer == self.right


def progress(scored: Sequence[Scored]) -> list[Fact]:
    last = scored[-1]
    marks = {arm: "right" if last.got_right(arm) else "wrong" for arm in ARMS}
    said = "\n".join(f"- {arm}: {literal(last.arms[arm].answer or 'no answer')}" for arm in ARMS)
    row = Item(
        pane="frontier",
        id=f"q{last.number}",
        text=one_line(last.question, 200),
        tags=tuple(f"{arm} {mark}" for arm, mark in marks.items()),
        detail=paragraphs(literal(last.question), f"The answer is **{literal(last.right)}**.", said),
    )
    so_far = ", ".join(f"{arm} {sum(each.got_right(arm) for each in scored)}" for arm in ARMS)
    return [row, Line(text=f"Right after {len(scored)}: {so_far}"), result(scored)]


def result(scored: Sequence[Scored], with_questions: bool = False) -> Result:
    arms: dict[str, JsonValue] = {}
    rows = []
    unanswered = {arm: sum(each.arms[arm].answer is None for each in scored) for arm in ARMS}
    for arm in ARMS:
        correct, total = sum(each.got_right(arm) for each in scored), len(scored)
        calls, (low, high) = sum(each.arms[arm].calls for each in scored), wilson_interval(correct, total)
        used = (
            usage for each in scored for reply in each.arms[arm].replies for usage in reply.attempts if usage
        )
        tally = reduce(Tally.plus, used, Tally())
        arms[arm] = {
            "correct": correct,
            "total": total,
            "accuracy": round(correct / total, 4) if total else None,
            "interval": [round(low, 4), round(high, 4)],
            "unanswered": unanswered[arm],
            "calls": calls,
            "input_tokens": tally.input_tokens,
            "output_tokens": tally.output_tokens,
            "cost_usd": tally.cost_usd,
        }
        accuracy = f"{correct / (total or 1):.0%} ({low:.0%} to {high:.0%})"
        rows.append([arm, f"{correct} of {total}", accuracy, str(calls), tally.tokens_text, tally.cost_text])
    changes = [(before == each.right, after == each.right) for each in scored for before, after in each.moves]
    lost, won = changes.count((True, False)), changes.count((False, True))
    moves: JsonValue = {"right_to_wrong": lost, "wrong_to_right": won, "chances": len(changes)}
    moved = (
        f"From one round to the next, seats went from right to wrong {lost} times, and from wrong to right "
        f"{won} times, in {len(changes)} chances."
    )
    groups = {
        name: [each for each in scored if each.unanimous == (name == "unanimous")]
        for name in ("unanimous", "split")
    }
    agreement: dict[str, dict[str, int]] = {
        name: {
            "correct": sum(each.got_right("debate") for each in group),
            "total": len(group),
            "blind_majority_correct": sum(
                majority([seat[0] for seat in each.held]) == each.right for each in group
            ),
        }
        for name, group in groups.items()
    }
    by_agreement = [
        [name, *map(str, (each["total"], each["correct"], each["blind_majority_correct"]))]
        for name, each in agreement.items()
    ]
    silent = ", ".join(f"{arm} {count}" for arm, count in unanswered.items() if count)
    figures = paragraphs(
        table(["Arm", "Right", "Accuracy (95% interval)", "Calls"], [row[:4] for row in rows]),
        table(["Arm", "Tokens", "Cost"], [[row[0], *row[4:]] for row in rows]),
        table(["Blind answers", "Questions", "Debate right", "Blind majority right"], by_agreement),
        f"Counted as wrong for want of an `ANSWER:` line: {silent}." if silent else "",
        moved if changes else "No seat had a second round in which to change its answer; try `-r 2`.",
        "Where two intervals overlap much, these questions do not tell those arms apart.",
    )
    right = ", ".join(f"{arm} {sum(each.got_right(arm) for each in scored)}" for arm in ARMS)
    outcome: dict[str, JsonValue] = {
        "arms": arms,
        "moves": moves,
        "agreement": {name: {**each} for name, each in agreement.items()},
    }
    listed: JsonValue = [
        {"answer": each.right, **{arm: each.arms[arm].answer for arm in ARMS}} for each in scored
    ]
    return Result(
        outcome=outcome | ({"questions": listed} if with_questions else {}),
        headline=f"Right of {len(scored)}: {right}.",
        report=figures if scored else "No question has been scored yet.",
        top_level=outcome,
    )
