"""Reading the lead's merge of a group's outputs."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator

from swarm_tui.kit import Form, Malformed, Record, keyword, markdown, one_line, split_closing, split_sections
from swarm_tui.protocols.swarm.verdicts import SHORTEST_OUTPUT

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

_END_OF_KEYWORD = re.compile(r"[.,;:(。，：（]| [-–—] ")


def read_level(value: object) -> str:
    """It has to come first, and be the only level named. Anything else is UNCERTAIN."""
    first, *rest = _END_OF_KEYWORD.split(str(value))
    try:
        level = keyword(f"Agreement: {one_line(first)}", "Agreement", get_args(Level))
    except Malformed:
        return "UNCERTAIN"
    others = set(re.findall(r"\w+", " ".join(rest).upper())) & set(get_args(Level)) - {level}
    return "UNCERTAIN" if others else level


def _as_text(value: object) -> str:
    return "; ".join(map(str, value)) if isinstance(value, list) else str(value or "")


class Accord(Record):
    """How far a group's outputs agreed."""

    agreement: Annotated[Level, BeforeValidator(read_level)] = "UNCERTAIN"
    contradictions: Annotated[str, BeforeValidator(_as_text)] = ""
    resolution: Annotated[str, BeforeValidator(_as_text)] = ""

    @property
    def irreconcilable(self) -> bool:
        return bool(re.match(r"[\W_]*IRRECONCILABLE", self.resolution.upper()))


class Merge(Accord):
    sections: dict[str, str]

    @property
    def body(self) -> str:
        return "\n\n".join(
            f"## {heading}\n\n{markdown.demoted(text, 3) or 'None.'}"
            for heading, text in self.sections.items()
        )


def merge_form(headings: Sequence[str]) -> Form[Merge]:
    return Form(Merge, lambda text: read_merge(text, headings), shortest=SHORTEST_OUTPUT)


def read_merge(text: str, headings: Sequence[str]) -> Merge:
    document, closing = split_closing(text, ("agreement", "contradictions", "resolution"))
    sections = split_sections(document, headings, deepest=3, unwanted=[LOG_HEADING])
    if sections.absent:
        raise Malformed(f"these headings are missing: {', '.join(f'## {each}' for each in sections.absent)}")
    return Merge.model_validate({"sections": sections.bodies, **closing})
