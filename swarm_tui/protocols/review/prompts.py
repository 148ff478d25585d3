"""What a review says to its models. Each function gives the full prompt and the one for a small model."""

import re
from collections.abc import Sequence

from swarm_tui.domain.prompt import DATA, Prompt, paragraphs, quoted
from swarm_tui.domain.setup import ContextFile
from swarm_tui.protocols.review.findings import SEVERITIES, Finding
from swarm_tui.protocols.review.preflight import NUMBERED_LINE, path_of
from swarm_tui.text.grammar import either, grammar, json_choice, json_list, json_object, json_words, text

Prompts = tuple[Prompt, Prompt]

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

_ADDED_LINE = re.compile(r"^ *(\d+) \+", re.MULTILINE)
_SMALL_PERSONA = "You review code."
_TOKENS_AN_ENTRY = 220


def find(focus: str, files: Sequence[ContextFile]) -> Prompts:
    shared, diff = quoted("request", focus), _diff(files)
    entries = [_entry(file) for file in files if _ADDED_LINE.search(file.text)]
    one = either(*entries)
    form = grammar(json_object(findings=either(text("[]"), json_list(one) if entries else "")))
    ask = "What error can this code cause when it runs? Reply in JSON with the worst bug, or with none."
    small = Prompt(
        _SMALL_PERSONA, ask, shared, tuple(map(_new_code, files)), grammar=form, max_tokens=_TOKENS_AN_ENTRY
    )
    return Prompt(PERSONA, FIND, shared, diff), small


def check(
    focus: str,
    files: Sequence[ContextFile],
    own: Sequence[Finding],
    others: Sequence[Finding],
    again: bool = False,
) -> Prompts:
    shared, to_judge = quoted("request", focus), quoted("findings-to-judge", _listed(others))
    parts = (*_diff(files), *([quoted("your-own-findings", _listed(own))] if own else []), to_judge)
    verdict = json_choice(("confirm", "refute"))
    checks = (
        json_object(
            id=json_choice([each.id]), why=json_words(30, "When it runs, the code ", least=3), verdict=verdict
        )
        for each in others
    )
    form, tokens = grammar(json_object(checks=json_list(*checks))), _TOKENS_AN_ENTRY * len(others)
    ask = "Is each finding a real bug in this code? Say why, then confirm or refute it, in JSON."
    small = Prompt(_SMALL_PERSONA, ask, shared, (to_judge,), grammar=form, max_tokens=tokens)
    full = paragraphs(CHECK.format(ids=", ".join(each.id for each in others)), AGAIN if again else "")
    return Prompt(PERSONA, full, shared, parts), small


def _diff(files: Sequence[ContextFile]) -> tuple[str, ...]:
    return tuple(quoted("diff", file.text, file.name) for file in files)


def _new_code(file: ContextFile) -> str:
    """Shown a diff, a small model talks of what was added where, and not of what the code does."""
    lines = (f"{number}: {code}" for number, code in NUMBERED_LINE.findall(file.text))
    return quoted("code", "\n".join(lines), path_of(file))


def _listed(findings: Sequence[Finding]) -> str:
    return "\n\n".join(
        f"{each.id} ({each.said.severity}) {each.said.file}:{each.said.line} {each.said.title}\n"
        f"{each.said.detail}\n{each.code}"
        for each in findings
    )


def _entry(file: ContextFile) -> str:
    return json_object(
        file=json_choice([path_of(file)]),
        line=either(*map(text, _ADDED_LINE.findall(file.text))),
        detail=json_words(40, "This line fails when ", least=3),
        title=json_words(12, least=2),
        severity=json_choice(SEVERITIES),
    )
