"""The review's prompts for a small model."""

import re
from collections.abc import Sequence

from swarm_tui.kit import ContextFile, Prompt, quoted
from swarm_tui.kit.small import either, grammar, json_choice, json_list, json_object, json_words, text
from swarm_tui.protocols.review.findings import SEVERITIES, Finding
from swarm_tui.protocols.review.preflight import NUMBERED_LINE, path_of
from swarm_tui.protocols.review.prompts import listed

_ADDED_LINE = re.compile(r"^ *(\d+) \+", re.MULTILINE)
_PERSONA = "You review code."
_TOKENS_AN_ENTRY, _LINES_AROUND = 220, 3


def find(focus: str, files: Sequence[ContextFile]) -> Prompt:
    entries = [_entry(file) for file in files if _ADDED_LINE.search(file.text)]
    form = grammar(json_object(findings=either(text("[]"), json_list(either(*entries)) if entries else "")))
    ask = "What error can this code cause when it runs? Reply in JSON with the worst bug, or with none."
    code = tuple(map(_new_code, files))
    return Prompt(_PERSONA, ask, quoted("request", focus), code, grammar=form, max_tokens=_TOKENS_AN_ENTRY)


def check(
    focus: str,
    files: Sequence[ContextFile],
    own: Sequence[Finding],
    others: Sequence[Finding],
    again: bool = False,
) -> Prompt:
    why, verdict = json_words(30, "When it runs, the code ", least=3), json_choice(("confirm", "refute"))
    checks = (json_object(id=json_choice([each.id]), why=why, verdict=verdict) for each in others)
    form, tokens = grammar(json_object(checks=json_list(*checks))), _TOKENS_AN_ENTRY * len(others)
    ask = "Is each finding a real bug in this code? Say why, then confirm or refute it, in JSON."
    parts = (quoted("findings-to-judge", listed(others)),)
    return Prompt(_PERSONA, ask, quoted("request", focus), parts, grammar=form, max_tokens=tokens)


def _new_code(file: ContextFile) -> str:
    """Shown a diff, a small model talks of what was added where, and not of what the code does."""
    around = range(-_LINES_AROUND, _LINES_AROUND + 1)
    near = {int(number) + step for number in _ADDED_LINE.findall(file.text) for step in around}
    lines = (f"{n}: {code}" for n, code in NUMBERED_LINE.findall(file.text) if int(n) in near or not near)
    return quoted("code", "\n".join(lines), path_of(file))


def _entry(file: ContextFile) -> str:
    return json_object(
        file=json_choice([path_of(file)]),
        line=either(*map(text, _ADDED_LINE.findall(file.text))),
        detail=json_words(40, "This line fails when ", least=3),
        title=json_words(12, least=2),
        severity=json_choice(SEVERITIES),
    )
