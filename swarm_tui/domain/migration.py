"""Gives the results that 7384e05 saved the parts that results have now.

Those were only a report and an outcome. The fold calls this, and a journal's lines stay as they are: later
lines copy text from them, and an import is recognised by them. A fork or an import of such a run is in
format 2, so an old result is known by its missing headline, and not by the format.
"""

from contextlib import suppress
from typing import Any, NamedTuple

from swarm_tui.domain.facts import Position, Result
from swarm_tui.domain.findings import Finding, Findings
from swarm_tui.domain.prompt import paragraphs
from swarm_tui.domain.state import State
from swarm_tui.text.markdown import opening_words, scan


class _Headings(NamedTuple):
    advice: tuple[str, ...] = ()
    dissent: tuple[str, ...] = ()
    consequences: tuple[str, ...] = ()


# Code wrote these headings, so they are exact.
_HEADINGS = {
    "debate": _Headings(("Recommended Path Forward",), ("Areas of Disagreement",), ("Next Steps",)),
    "board": _Headings(("Top recommendations",), ("Unresolved conflicts",), ("Top risks",)),
    "brainstorm": _Headings(("PICK (if forced)", "SHORTLIST")),
    "dialectic": _Headings(("Answer",)),
    "swarm": _Headings(("Executive Summary",), ("Blocked Tasks", "What Stopped It"), ("Open Items",)),
    "ask": _Headings(),
    "eval": _Headings(),
    "review": _Headings(),
}


def migrated(result: Result, state: State) -> Result:
    protocol = state.start.protocol
    if result.headline or protocol not in _HEADINGS:
        return result
    sections = _sections(result.report)
    parts: dict[str, Any] = {
        part: paragraphs(*(sections.get(heading, "") for heading in headings))
        for part, headings in _HEADINGS[protocol]._asdict().items()
        if headings
    }
    if protocol == "debate":
        parts |= _debate_parts(state, result)
    if protocol == "review" and not result.findings:
        with suppress(ValueError, LookupError, TypeError):  # an imported outcome can hold anything
            parts["findings"] = _review_findings(result)
    parts["headline"] = opening_words(parts.get("advice") or result.answer or result.report)
    if protocol == "debate":  # there was no sign-off yet
        parts["headline"] = f"No vote: {parts['headline']}"
    return result.model_copy(update=parts)


def _sections(report: str) -> dict[str, str]:
    sections: dict[str, list[str]] = {}
    current: list[str] = []
    for line, fenced in scan(report):
        if line.startswith("## ") and not fenced:
            current = sections.setdefault(line[3:], [])
        else:
            current.append(line)
    return {name: "\n".join(lines).strip() for name, lines in sections.items()}


def _review_findings(result: Result) -> Findings:
    outcome: dict[str, Any] = result.outcome
    listed = []
    for each in outcome.get("findings", ()):
        status = "confirmed" if each["families"] > 1 else "refuted" if each["dissent"] else "unsure"
        listed.append(Finding.model_validate(each | {"status": status, "diff": each["code"]}))
    return Findings(listed=tuple(listed), complete=bool(outcome.get("complete")))


def _debate_parts(state: State, result: Result) -> dict[str, Any]:
    advisors = listed if isinstance(listed := result.outcome.get("advisors"), list) else []
    positions = tuple(
        Position(seat=str(advisor.get("seat")), round=number, text=text if isinstance(text, str) else None)
        for advisor in advisors
        if isinstance(advisor, dict) and isinstance(said := advisor.get("positions"), list)
        for number, text in enumerate(said, 1)
    )
    given = state.start.options.get("options")
    options = [*map(str, given)] if isinstance(given, list) else []
    options = options or [each.text for each in positions if each.round == 1 and each.text]
    kept = (item.step for item in state.shown.items["frontier"].values() if item.step)
    return {"positions": positions, "options": tuple(dict.fromkeys(options)), "final_steps": tuple(kept)}
