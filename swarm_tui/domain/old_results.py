"""Results of format 1 were only a report and an outcome. This gives them the parts that results have now."""

from typing import Any, NamedTuple

from swarm_tui.domain.facts import Position, Result
from swarm_tui.domain.findings import Finding, Findings
from swarm_tui.domain.prompt import paragraphs
from swarm_tui.domain.state import State
from swarm_tui.text.markdown import opening_words, scan
from swarm_tui.text.quotes import readable


class _Headings(NamedTuple):
    advice: tuple[str, ...]
    dissent: tuple[str, ...] = ()
    consequences: tuple[str, ...] = ()


# Code wrote these headings, so they are exact.
_HEADINGS = {
    "debate": _Headings(("Recommended Path Forward",), ("Areas of Disagreement",), ("Next Steps",)),
    "board": _Headings(("Top recommendations",), ("Unresolved conflicts",), ("Top risks",)),
    "brainstorm": _Headings(("PICK (if forced)", "SHORTLIST")),
    "dialectic": _Headings(("Answer",)),
    "swarm": _Headings(("Executive Summary",), ("Blocked Tasks", "What Stopped It"), ("Open Items",)),
}


def result_of(state: State) -> Result:
    """The run's result so far, with its parts, whichever release or plug-in recorded it."""
    result = state.shown.result or Result()
    if result.headline:
        shown = {part: readable(getattr(result, part)) for part in ("advice", "dissent", "consequences")}
        return result.model_copy(update=shown) if state.start.checks_quotes else result
    parts: dict[str, Any] = {}
    if headings := _HEADINGS.get(state.start.protocol):
        sections = _sections(result.report)
        for part, names in headings._asdict().items():
            parts[part] = paragraphs(*(sections.get(name, "") for name in names))
    if state.start.protocol == "debate":
        parts |= _debate_parts(state, result)
    opening = parts.get("advice") or result.advice or result.answer or result.report
    return result.model_copy(update=parts | {"headline": opening_words(opening)})


def findings_of(state: State) -> Findings | None:
    """None for a run of a protocol that looks for no defects."""
    result = state.shown.result or Result()
    if result.findings or state.start.protocol != "review":
        return result.findings
    try:
        return _review_findings(result)
    except (ValueError, LookupError, TypeError):  # an imported outcome can hold anything
        return None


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
