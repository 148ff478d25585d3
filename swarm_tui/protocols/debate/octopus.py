"""Reading a claude-octopus debate folder. A shell script wrote its state.json, so that is believed last."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.importing import Source

CONTEXT, STATE, SYNTHESIS, DELIVERABLE = "context.md", "state.json", "synthesis.md", "deliverable.md"

_ROUND_FILE = re.compile(r"r(\d{1,3})_(.+)\.md", re.ASCII)
_TITLE = re.compile(r"^#[ \t]*(?:Debate|Final Synthesis):[ \t]*(.+)", re.MULTILINE | re.IGNORECASE)
# A question can have headings of its own, so only those that the script writes end it.
_QUESTION = re.compile(
    r"^## Question[ \t]*\n(.*?)(?=^## (?:Clarifying |Additional )?Context[ \t]*$|\Z)",
    re.MULTILINE | re.DOTALL,
)
_LABELLED = re.compile(r"^\*\*([A-Za-z ]{1,30})(?:\*\*:|:\*\*)(.*)", re.MULTILINE)
_JSON_KEY = re.compile(r'[{,\n][ \t]*+"(\w{1,40})"[ \t]*+:')


@dataclass(frozen=True)
class Folder:
    question: str
    advisors: list[str]
    """As their round files spell them."""
    planned: int | None
    started: float
    brief: dict[str, str]
    rounds: dict[int, dict[str, str]]
    """By round and advisor, what was said."""
    pages: dict[str, str]
    """The files beside the rounds."""
    unread: set[str]
    """Files that are no text, or too large."""


def read_folder(source: Source) -> Folder | None:
    if source.named not in (None, CONTEXT, STATE, SYNTHESIS):
        return None
    unread: set[str] = set()

    def read(path: str) -> str:
        try:
            return source.text(path) or ""
        except Refused:
            unread.add(path)
            return ""

    round_files = [match for name in source.names("rounds") if (match := _ROUND_FILE.fullmatch(name))]
    present = [name for name in (CONTEXT, STATE, SYNTHESIS, DELIVERABLE) if name in source.names()]
    context, state = read(CONTEXT), _state(read(STATE))
    title = _TITLE.search(context)
    if not (round_files or title or "debate_id" in state or {"topic", "participants"} <= state.keys()):
        return None
    pages = {name: text for name in present if name != STATE and (text := read(name))}
    title, asked = title or _TITLE.search(pages.get(SYNTHESIS, "")), _QUESTION.search(context)
    told = (asked and asked[1].strip(), title and title[1].strip(), state.get("question"), state.get("topic"))
    if not (question := next((each for each in told if each and isinstance(each, str)), None)):
        raise Refused(
            f"It has rounds, but no question; add a {CONTEXT} that starts with '# Debate: QUESTION'."
        )

    labels = {name.casefold(): value.strip() for name, value in reversed(_LABELLED.findall(context))}
    rounds: dict[int, dict[str, str]] = {}
    for match in sorted(round_files, key=lambda match: int(match[1])):
        rounds.setdefault(int(match[1]), {})[match[2]] = read(f"rounds/{match[0]}")
    listed = _names(labels.get("advisors") or state.get("advisors") or state.get("participants"))
    heard = list(dict.fromkeys(name for answers in rounds.values() for name in answers))
    planned = re.match(
        r"\d{1,3}\b", str(labels.get("rounds") or state.get("rounds_total") or state.get("rounds"))
    )
    brief = {
        "goal": labels.get("primary goal") or labels.get("goal"),
        "priority": labels.get("priority factor") or labels.get("priority"),
        "constraints": labels.get("constraints"),
        "style": labels.get("style"),
    }
    return Folder(
        question,
        list(dict.fromkeys((*(_as_filed(name, heard) for name in listed), *heard))),
        int(planned[0]) if planned else None,
        _moment(labels.get("started"))
        or _moment(state.get("created_at"))
        or source.modified(present[0] if present else f"rounds/{round_files[0][0]}"),
        {key: value for key, value in brief.items() if value},
        rounds,
        pages,
        unread,
    )


def _state(text: str) -> dict[str, Any]:
    """Where quotes in a value have broken the JSON, a value is what stands between two keys."""
    with suppress(ValueError, RecursionError):
        return whole if isinstance(whole := json.loads(text), dict) else {}
    fields: dict[str, Any] = {}
    _, *parts = _JSON_KEY.split(text)
    for key, written in zip(parts[::2], parts[1::2], strict=True):
        value = written.strip().rstrip(",}` \t\n")
        try:
            fields.setdefault(key, json.loads(value))
        except (ValueError, RecursionError):
            fields.setdefault(key, value.removeprefix('"').removesuffix('"'))
    return fields


def _names(given: object) -> list[str]:
    parts = given.split(",") if isinstance(given, str) else given if isinstance(given, list | dict) else ()
    names = (part.get("name", "") if isinstance(part, dict) else part for part in parts)
    return [name for each in names if (name := str(each).strip(' []"'))]


def _as_filed(name: str, heard: list[str]) -> str:
    """The advisor `codex:gpt-5` writes r001_codex_gpt-5.md."""
    filed = re.sub(r"[^\w-]", "_", name).casefold()
    return next((each for each in heard if each.casefold() in (filed, name.casefold())), name)


def _moment(written: object) -> float | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(written))
        if 1970 < moment.year < 9000:
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return None
