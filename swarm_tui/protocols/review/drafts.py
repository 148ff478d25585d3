"""A finder's or a checker's JSON as a person reads it, however little of it has come."""

from typing import Any

from swarm_tui.kit import Draft, literal, objects_at


def of_findings(reply: dict[str, Any]) -> Draft:
    lines = (
        f"- **{_said(each, 'severity') or '…'}** {_said(each, 'file')}:{_said(each, 'line')} "
        + _said(each, "title", "detail", between=": ")
        for each in objects_at(reply, "findings")
    )
    return Draft("\n".join(lines) or "No findings.")


def of_checks(reply: dict[str, Any]) -> Draft:
    lines = (
        f"- **{_said(each, 'id', 'verdict', 'of') or '…'}** {_said(each, 'why')}"
        for each in objects_at(reply, "checks")
    )
    return Draft("\n".join(lines) or "No verdicts.")


def _said(entry: dict[str, Any], *keys: str, between: str = " ") -> str:
    return literal(between.join(str(entry[key]) for key in keys if entry.get(key)))
