"""Reading the lead's merge of a group's outputs."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator

from swarm_tui.domain.forms import Form, Malformed
from swarm_tui.domain.record import Record
from swarm_tui.protocols.swarm.verdicts import SHORTEST_OUTPUT, bare
from swarm_tui.text.markdown import demoted, scan, split_sections

Level = Literal["AGREED", "DISAGREED", "UNCERTAIN"]
LOG_HEADING = "Synthesis Log"
SUMMARY_HEADINGS = ("Goals And Constraints", "Key Inputs", "Extracted Findings", "Open Questions")
SPECIFICATION_HEADINGS = (
    "Specification Summary",
    "Design Decisions",
    "Acceptance Criteria",
    "Task Decomposition Hints",
    "Open Questions",
)

_CLOSING_LINE = re.compile(
    r"[-*_# ]{0,8}(agreement|contradictions|resolution)[*_ ]{0,4}:[*_ ]{0,4}(.*)", re.IGNORECASE
)
_LEVEL = re.compile(rf"\b({'|'.join(get_args(Level))})\b")


def read_level(value: object) -> str:
    """It has to come first and alone. Anything else, the echoed template too, is UNCERTAIN."""
    said = bare(str(value))
    levels = set(_LEVEL.findall(said))
    return levels.pop() if len(levels) == 1 and _LEVEL.match(said) else "UNCERTAIN"


def _as_text(value: object) -> str:
    return "; ".join(map(str, value)) if isinstance(value, list) else str(value or "")


class Accord(Record):
    """How far a group's outputs agreed."""

    agreement: Annotated[Level, BeforeValidator(read_level)] = "UNCERTAIN"
    contradictions: Annotated[str, BeforeValidator(_as_text)] = ""
    resolution: Annotated[str, BeforeValidator(_as_text)] = ""

    @property
    def irreconcilable(self) -> bool:
        return bare(self.resolution).startswith("IRRECONCILABLE")


class Merge(Accord):
    sections: dict[str, str]

    @property
    def body(self) -> str:
        return "\n\n".join(
            f"## {heading}\n\n{demoted(text, 3) or 'None.'}" for heading, text in self.sections.items()
        )


def merge_form(headings: Sequence[str]) -> Form[Merge]:
    return Form(Merge, lambda text: read_merge(text, headings), shortest=SHORTEST_OUTPUT)


def read_merge(text: str, headings: Sequence[str]) -> Merge:
    document, closing = _split_closing(text)
    sections = split_sections(document, [*headings, LOG_HEADING], deepest=3)
    if absent := [heading for heading in sections.absent if heading != LOG_HEADING]:
        raise Malformed(f"these headings are missing: {', '.join(f'## {heading}' for heading in absent)}")
    return Merge.model_validate({"sections": {name: sections.bodies[name] for name in headings}, **closing})


def _split_closing(text: str) -> tuple[str, dict[str, str]]:
    """The document, and the last of each closing line. The prompt shows them fenced, so they may be."""
    lines = list(scan(text.rstrip()))
    found = {
        match[1].lower(): (number, match[2])
        for number, (line, fenced) in enumerate(lines)
        if (match := _CLOSING_LINE.fullmatch(line)) and not (fenced and line[0] in "- ")
    }
    if not found:
        return text, {}
    starts = sorted(number for number, _ in found.values() if number >= found.get("agreement", (0,))[0])
    closing, dropped = {}, set[int]()
    for name, (number, value) in found.items():
        end = number + 1
        while number in starts and end < len(lines) and end not in starts and _continues(lines[end][0]):
            end += 1
        if number in starts:
            closing[name] = " ".join([value, *(line for line, _ in lines[number + 1 : end])]).strip()
            dropped.update(range(number, end))
    kept = "\n".join(line for number, (line, _) in enumerate(lines) if number not in dropped)
    return re.sub(r"(?:\n```\w*\n```|\n---)\s*\Z", "", kept.rstrip()), closing


def _continues(line: str) -> bool:
    return not line.lstrip().startswith(("#", "```", "~~~"))
