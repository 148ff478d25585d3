"""A review's report, outcome and rows. Code writes them all."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import JsonValue

from swarm_tui.kit import Item, Result, Tone, demoted, fenced, literal, one_line, paragraphs
from swarm_tui.protocols.review.findings import Finding, Voice
from swarm_tui.protocols.review.preflight import Severity

FOUND, INCOMPLETE = 4, 1
_TONES: dict[Severity, Tone] = {"high": "bad", "medium": "warning", "low": "plain"}


@dataclass
class Review:
    question: str
    fail_on: Severity | None
    left_out: Sequence[str]
    findings: list[Finding] = field(default_factory=list)
    dropped: int = 0
    gap: str = "It has not finished."
    """Why it is incomplete. Empty once it is complete."""


def result(review: Review) -> Result:
    failing = [each.id for each in review.findings if each.fails(review.fail_on)]
    count = len(review.findings)
    summary = [
        f"**This review is incomplete.** {literal(review.gap)}" if review.gap else "",
        f"{count or 'No'} finding{'s' * (count != 1)}" + (" so far." if review.gap else "."),
        f"Dropped, as the file or line does not exist: {review.dropped}." if review.dropped else "",
        f"Two families stand behind {', '.join(failing)}, which fails --fail-on {review.fail_on}."
        if failing
        else "",
        f"Not reviewed: {literal(', '.join(review.left_out))}." if review.left_out else "",
    ]
    sections = (
        f"## {each.id} ({each.severity}): {literal(each.said.title)}\n\n{detail(each)}"
        for each in review.findings
    )
    plain_list = (
        f"- {each.severity}, {_place(each)}: **{literal(each.said.title)}** {literal(each.said.detail)}"
        for each in review.findings
    )
    return Result(
        outcome={
            "findings": [_as_json(each) for each in review.findings],
            "dropped": review.dropped,
            "complete": not review.gap,
        },
        headline="The review is incomplete." if review.gap else summary[1],
        report=paragraphs(*summary, *sections),
        answer="\n".join(plain_list) or "No defects found.",
        exit_status=FOUND if failing else INCOMPLETE if review.gap else 0,
    )


def rows(review: Review) -> list[Item]:
    items = []
    for rank, finding in enumerate(review.findings):
        for each in finding.group:
            is_head = each is finding
            items.append(
                Item(
                    pane="frontier",
                    id=each.id,
                    text=f"{one_line(each.said.title)} ({each.said.file}:{each.said.line})",
                    state=finding.severity if is_head else "duplicate",
                    tone=_TONES[finding.severity] if is_head else "faded",
                    rank=rank,
                    tags=("disputed",) if is_head and finding.dissent else (),
                    numbers={"families": finding.families} if is_head else {},
                    under=None if is_head else finding.id,
                    detail=detail(finding),
                )
            )
    return items


def detail(finding: Finding) -> str:
    voices = [f"- Found by {_who(finding.finder)}."]
    for each in finding.duplicates:
        said = literal(f"{each.said.title}. {each.said.detail}")
        voices.append(f"- Also found by {_who(each.finder)}, as {each.id} at {_place(each)}: {said}")
    for word, group in (
        ("Confirmed", [v for each in finding.group for v in each.confirmed]),
        ("Refuted", finding.dissent),
    ):
        voices += [
            f"- **{word}** by {_who(voice)}: {literal(voice.why) or 'no reason given'}" for voice in group
        ]
    if len(voices) == 1:
        voices.append("- No other seat has judged it.")
    return paragraphs(
        _place(finding), fenced(finding.code), demoted(finding.said.detail, 3), "\n".join(voices)
    )


def _place(finding: Finding) -> str:
    return literal(f"{finding.said.file}:{finding.said.line}")


def _who(voice: Voice) -> str:
    return literal(f"{voice.seat} ({voice.family})")


def _as_json(finding: Finding) -> JsonValue:
    return {
        "id": finding.id,
        **finding.said.model_dump(),
        "severity": finding.severity,
        "families": finding.families,
        "backers": [*dict.fromkeys(voice.seat for voice in finding.backers)],
        "dissent": [{"seat": voice.seat, "why": voice.why} for voice in finding.dissent],
        "duplicates": [each.id for each in finding.duplicates],
        "code": finding.code,
    }
