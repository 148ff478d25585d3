"""The JSON that finders and checkers reply with, and how it reads while it is still arriving."""

import re
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from swarm_tui.kit import AnyCase, Draft, Record, Text, markdown, paragraphs

Severity = Literal["low", "medium", "high"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
Verdict = Literal["confirm", "refute", "duplicate", "unsure", "fixed"]

_OTHER_WORDS = {
    **dict.fromkeys(("critical", "blocker", "major", "severe", "error"), "high"),
    **dict.fromkeys(("moderate", "warning"), "medium"),
    **dict.fromkeys(("minor", "nit", "info", "trivial"), "low"),
    "confirmed": "confirm",
    "refuted": "refute",
}


def _usual_word(value: Any) -> str:
    word = str(value).strip().lower()
    return _OTHER_WORDS.get(word, word)


def _severity_if_any(value: Any) -> str | None:
    return word if (word := _usual_word(value)) in SEVERITIES else None


def _line(value: Any) -> int:
    """Of a range, its start. 0 stands for no line."""
    first = re.search(r"-?\d{1,9}", str(value))
    return int(first[0]) if first else 0


class Reported(Record):
    file: Text = ""
    line: Annotated[int, BeforeValidator(_line)] = 0
    removed: Annotated[bool, BeforeValidator(lambda value: str(value).lower() == "true")] = False
    severity: Annotated[Severity, BeforeValidator(_usual_word)]
    title: str = Field(min_length=1)
    detail: Text = ""


class Reports(Record):
    findings: tuple[Reported, ...]


class Check(Record):
    id: Annotated[str, AnyCase]
    verdict: Annotated[Verdict, BeforeValidator(_usual_word)]
    of: Annotated[str | None, AnyCase] = None
    severity: Annotated[Severity | None, BeforeValidator(_severity_if_any)] = None
    why: Text = ""


class Checks(Record):
    checks: tuple[Check, ...]


class WrittenTest(Record):
    """With no content, the prover saw no way to test its finding."""

    path: Annotated[str, BeforeValidator(lambda value: str(value or "").strip().removeprefix("./"))]
    content: Text = ""
    fix: Text = ""


def draft_of_test(test: Draft.Json) -> Draft:
    path, content, fix = test.raw("path"), test.raw("content"), test.raw("fix")
    blocks = (
        path and markdown.code_span(path),
        content and markdown.fenced(content),
        fix and markdown.fenced(fix, "diff"),
    )
    return Draft(paragraphs(*blocks), if_empty="No test.")


def draft_of_findings(reply: Draft.Json) -> Draft:
    lines = []
    for said in reply.objects("findings"):
        place = ":".join(said.raw(key) for key in ("file", "line") if said.get(key))
        words = (place and markdown.code_span(place), _said(said, "title", "detail", between=": "))
        lines.append(f"- **{_said(said, 'severity') or '…'}** {' '.join(filter(None, words))}")
    return Draft("\n".join(lines), if_empty="No findings.")


def draft_of_checks(reply: Draft.Json) -> Draft:
    lines = (
        f"- **{_said(check, 'id', 'verdict', 'of', 'severity') or '…'}** {_said(check, 'why')}"
        for check in reply.objects("checks")
    )
    return Draft("\n".join(lines), if_empty="No verdicts.")


def _said(entry: Draft.Json, *keys: str, between: str = " ") -> str:
    return markdown.copyable(between.join(filter(None, map(entry.raw, keys))))
