"""Reading a claude-octopus debate folder. A shell script wrote its state.json, so that is believed last."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from swarm_tui.kit import Refused
from swarm_tui.kit.importing import Source
from swarm_tui.protocols.debate.octopus_rounds import ROUNDS, advisors, round_files

CONTEXT, STATE, SYNTHESIS, DELIVERABLE = "context.md", "state.json", "synthesis.md", "deliverable.md"

_BRIEFS = (CONTEXT, "prompt.md", "00-prompt.md", "brief.md", "question.md")
_USUAL_ROUND_FILE = re.compile(rf"{ROUNDS}/r\d{{1,3}}_.+\.md", re.ASCII)
# As in "# Debate 12: Drinks", "# Debate 003 — Drinks" and "# Final Synthesis: Drinks".
_TITLE = re.compile(
    r"^#[ \t]*+(?:\w++ ){0,2}(?:Debate|Synthesis)\b[^:：—–\n]{0,30}?(?:[:：—–]| -+ )[ \t]*(.+)",
    re.MULTILINE | re.IGNORECASE,
)
_ANY_TITLE = re.compile(r"^# +(.+)", re.MULTILINE)
_QUESTION = re.compile(r"^## (?:The )?(?:Debate )?(?:Question|Topic):?[ \t]*\n", re.MULTILINE | re.IGNORECASE)
# A question can have headings of its own, so where the script's own next heading is there, that ends it.
_CONTEXT_HEADING = re.compile(r"^## (?:Clarifying |Additional )?Context[ \t]*$", re.MULTILINE)
_HEADING = re.compile(r"^## ", re.MULTILINE)
_LABELLED = re.compile(r"^(?:[-*>] )?\*\*([A-Za-z ]{1,30})(?:\*\*:|:\*\*)(.*)", re.MULTILINE)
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
    unused: list[str]
    """Files among the rounds that are no advisor's answer, or that a second try replaced."""


def read_folder(source: Source) -> Folder | None:
    if source.named and source.named.lower() not in (*_BRIEFS, STATE, SYNTHESIS):
        return None
    unread: set[str] = set()

    def read(path: str) -> str:
        try:
            return source.text(path) or ""
        except Refused:
            unread.add(path)
            return ""

    spelt = {name.lower(): name for name in source.names()}
    present = [spelt[name] for name in (*_BRIEFS, STATE, SYNTHESIS, DELIVERABLE) if name in spelt]
    files = round_files(source)
    pages = {name.lower(): text for name in present if (text := read(name))}
    state = _state(pages.pop(STATE, ""))
    context, synthesis = (
        next((pages[name] for name in _BRIEFS if name in pages), ""),
        pages.get(SYNTHESIS, ""),
    )
    if not (
        any(_USUAL_ROUND_FILE.fullmatch(file.path) for file in files)
        or (files and (synthesis or _TITLE.search(context) or "advisors" in _labels(context)))
        or ((title := _TITLE.search(pages.get(CONTEXT, ""))) and "debate" in title[0].lower())
        or "debate_id" in state
        or {"topic", "participants"} <= state.keys()
    ):
        return None
    if not (question := _question(context, state, synthesis)):
        raise Refused(
            f"It has rounds, but no question; add a {CONTEXT} that starts with '# Debate: QUESTION'."
        )

    rounds: dict[int, dict[str, str]] = {}
    used: dict[tuple[int, str], str] = {}
    for path, number, speaker in files:
        if speaker and ((text := read(path)).strip() or (number, speaker) not in used):
            rounds.setdefault(number, {})[speaker], used[number, speaker] = text, path
    labels = _labels(context or synthesis)
    listed = labels.get("advisors") or state.get("advisors") or state.get("participants")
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
        advisors(listed or labels.get("participants"), heard),
        int(planned[0]) if planned else None,
        _moment(labels.get("started") or labels.get("date"))
        or _moment(state.get("created_at"))
        or source.modified(present[0] if present else files[0].path),
        {key: value for key, value in brief.items() if value},
        rounds,
        pages,
        unread,
        sorted({file.path for file in files} - {*used.values()} - unread),
    )


def _labels(page: str) -> dict[str, str]:
    return {name.casefold(): value.strip() for name, value in reversed(_LABELLED.findall(page))}


def _question(context: str, state: dict[str, Any], synthesis: str) -> str | None:
    """A title is often only a subject, so a question that is named as one comes first."""
    section = ""
    if heading := _QUESTION.search(context):
        end = _CONTEXT_HEADING.search(context, heading.end()) or _HEADING.search(context, heading.end())
        section = context[heading.end() : end.start() if end else None]
    labels = _labels(context or synthesis)
    told = (
        *(section, labels.get("question"), _title(_TITLE, context), labels.get("topic")),
        *(state.get("question"), state.get("topic"), _title(_TITLE, synthesis), _title(_ANY_TITLE, context)),
    )
    return next((text.strip() for text in told if isinstance(text, str) and text.strip()), None)


def _title(pattern: re.Pattern[str], page: str) -> str | None:
    return found[1] if (found := pattern.search(page)) else None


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


def _moment(written: object) -> float | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(written))
        if 1970 < moment.year < 9000:
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return None
