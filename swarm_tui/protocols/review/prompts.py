"""What a review says to its models."""

from collections.abc import Sequence

from swarm_tui.kit import DATA, ContextFile, Prompt, paragraphs, quoted, template
from swarm_tui.protocols.review.findings import Finding

PERSONA = f"You are a senior engineer who reviews a change before it is merged. {DATA}"

FIND = """\
Each line of the diff starts with its number in the new file; a removed line has none. Report the defects \
that this change brings in or lays bare: wrong behaviour, lost data, security holes, races, broken callers, \
missing handling of errors. Do not report taste, or what you cannot tie to a line. Finding nothing is a \
good answer.

high: it must not be merged like this. medium: it will bite under some condition. low: worth mending.

Reply with one JSON object, and nothing else:
{"findings": [{"file": "path from the repository's root", "line": 1, "severity": "low, medium or high", \
"title": "a few words", "detail": "the input or state that sets it off, what goes wrong, and the cure"}]}"""

CHECK = """\
Judge each finding under findings-to-judge against the code, as if your name went on it. confirm: you traced \
it, and it is real. refute: it is not, or is too slight to be a defect. duplicate: it is the same defect as \
another finding, yours too, whose id you give as "of". Do not confirm out of courtesy.

Reply with one JSON object, and nothing else, with one check for each of {ids}:
{{"checks": [{{"id": "…", "verdict": "confirm, refute or duplicate", "of": null, "why": "one sentence"}}]}}"""

AGAIN = "These findings decide the review and have no verdict yet, so confirm or refute each one."


@template
def find(focus: str, files: Sequence[ContextFile]) -> Prompt:
    return Prompt(PERSONA, FIND, quoted("request", focus), _diff(files))


@template
def check(
    focus: str,
    files: Sequence[ContextFile],
    own: Sequence[Finding],
    others: Sequence[Finding],
    again: bool = False,
) -> Prompt:
    own_findings = [quoted("your-own-findings", listed(own))] if own else []
    parts = (*_diff(files), *own_findings, quoted("findings-to-judge", listed(others)))
    ask = paragraphs(CHECK.format(ids=", ".join(each.id for each in others)), AGAIN if again else "")
    return Prompt(PERSONA, ask, quoted("request", focus), parts)


def _diff(files: Sequence[ContextFile]) -> tuple[str, ...]:
    return tuple(quoted("diff", file.text, file.name) for file in files)


def listed(findings: Sequence[Finding]) -> str:
    return "\n\n".join(
        f"{each.id} ({each.said.severity}) {each.said.file}:{each.said.line} {each.said.title}\n"
        f"{each.said.detail}\n{each.code}"
        for each in findings
    )
