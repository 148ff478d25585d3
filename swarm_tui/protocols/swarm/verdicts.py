"""What reviewers, breakers and the lead decide. A verdict in any doubt is malformed, and never a pass."""

import re
from collections.abc import Sequence

from swarm_tui.kit import Form, Malformed, Record, json_form, keyword_form, markdown

APPROVED, REJECTED = "APPROVED", "REJECTED"
PASS, NEEDS_REVISION, FAIL = "PASS", "NEEDS REVISION", "FAIL"
REVIEW_WORDS = (APPROVED, REJECTED)
BREAKER_WORDS = (PASS, NEEDS_REVISION, FAIL)
"""Each from the best to the worst."""

SHORTEST_OUTPUT = 10
_WARNINGS = re.compile(r"^[#* ]{0,9}Warnings?(?:[:* ]{0,9}$|\**:\**)", re.IGNORECASE | re.MULTILINE)
_EMPTY_SECTION = re.compile(
    r"^(?:[#* ]{0,9}Critical Flaws[:* ]{0,9}\n{0,3})?[-* ]{0,9}(?:None(?: found)?|N/A)[.* ]{0,9}$",
    re.IGNORECASE | re.MULTILINE,
)
_SHORTEST_WARNING = 20


def verdict_form(words: Sequence[str]) -> Form[str]:
    return keyword_form("Verdict", words, SHORTEST_OUTPUT)


def warning_in(reply: str) -> str:
    """What a reply that passes the work has to add: its Warnings, or without that heading all of it."""
    text = markdown.without_label(reply, "Verdict")
    if heading := _WARNINGS.search(text):
        text = text[heading.end() :]
    text = _EMPTY_SECTION.sub("", text).strip()
    return text if len(text) >= (_SHORTEST_WARNING if not heading else 1) else ""


class Selection(Record):
    choice: int
    why: str = ""


def selection_form(candidates: int) -> Form[Selection]:
    def check(selection: Selection) -> None:
        if not 1 <= selection.choice <= candidates:
            raise Malformed(f"choice has to be a number from 1 to {candidates}")

    return json_form(Selection, check)
