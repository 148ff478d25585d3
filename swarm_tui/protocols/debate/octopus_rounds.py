"""Who said what in a claude-octopus folder. A model names its files, so real folders have several layouts."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from swarm_tui.kit.importing import Source

ROUNDS = "rounds"
SUMMARY = "moderator"
"""Stands in place of an advisor's name for the summary of a round."""

_NUMBER = r"r(?:ound)?[-_ ]?(?P<round>\d{1,3})"
_ROUND_FOLDER = re.compile(_NUMBER, re.ASCII | re.IGNORECASE)
_ROUND_FILES = [
    re.compile(pattern, re.ASCII | re.IGNORECASE)
    for pattern in (rf"{_NUMBER}[-_](?P<name>.+)", rf"(?P<name>.+)[-_]{_NUMBER}", rf"{_NUMBER}(?P<name>)")
]
_SUMMARIES = {"summary", "synthesis", "moderator", "recap"}
_NO_ADVISOR = {
    *("all", "brief", "combined", "context", "critiques", "index", "input", "instructions", "log", "notes"),
    *("opening", "prompt", "prompts", "question", "questions", "readme", "rebuttals", "scores", "transcript"),
}
_KIND_OF_ANSWER = re.compile(r"[-_](?:review|response|answer|critique|rebuttal|retry|raw|clean|final)$")
_VERSION = re.compile(r"[-_]v\d$")
_CLAUDE = {"claude", "opus", "sonnet", "haiku"}
_REMARK = re.compile(r"\([^()]*\)")


class RoundFile(NamedTuple):
    path: str
    round: int
    speaker: str | None
    """None if the file is no single advisor's answer, such as the prompt of its round."""


def round_files(source: Source) -> list[RoundFile]:
    """In the order of their rounds. A second try, such as r001_codex_v2.md, follows the first."""
    found = sorted(_found(source), key=lambda file: file.round)
    speakers = {file.speaker for file in found}
    return [
        file._replace(speaker=first) if (first := _VERSION.sub("", file.speaker or "")) in speakers else file
        for file in found
    ]


def _found(source: Source) -> Iterator[RoundFile]:
    for parent in ("", f"{ROUNDS}/"):
        for name in source.names(parent):
            numbered = next(filter(None, (pattern.fullmatch(_stem(name)) for pattern in _ROUND_FILES)), None)
            if numbered:
                yield RoundFile(parent + name, int(numbered["round"]), _speaker(numbered["name"], name))
            elif parent:
                yield RoundFile(parent + name, 1, _speaker(_stem(name), name))
        for folder in filter(None, map(_ROUND_FOLDER.fullmatch, source.folders(parent))):
            for name in source.names(parent + folder[0]):
                numbered = _ROUND_FILES[0].fullmatch(_stem(name))
                speaker = _speaker(numbered["name"] if numbered else _stem(name), name)
                yield RoundFile(f"{parent}{folder[0]}/{name}", int(folder["round"]), speaker)


def _stem(file_name: str) -> str:
    return file_name.rpartition(".")[0]


def _speaker(name: str, file_name: str) -> str | None:
    words = _words(name)
    if not words or words & _NO_ADVISOR or not file_name.lower().endswith((".md", ".txt")):
        return None
    return SUMMARY if words & _SUMMARIES else _KIND_OF_ANSWER.sub("", name.lower())


def advisors(listed: object, heard: Sequence[str]) -> list[str]:
    """In the listed order, under the names of their files: `Gemini Pro (CLI)` wrote r001_gemini.md."""
    entries = _entries(listed)
    unclaimed, filed = [name for name in heard if name != SUMMARY], dict[str, str]()
    for fits in (_same_words, _within, _shares_a_word, _both_claude):
        for entry in (entry for entry in entries if entry not in filed):
            if name := next((name for name in unclaimed if fits(entry, name)), None):
                filed[entry] = name
                unclaimed.remove(name)
    seated = (
        entry for entry in entries if entry in filed or not _words(entry) & {"moderator", "synthesizer"}
    )
    names = (filed.get(entry) or _REMARK.sub("", entry).strip() for entry in seated)
    return list(dict.fromkeys((*filter(None, names), *unclaimed)))


def _entries(listed: object) -> list[str]:
    if isinstance(listed, str):
        whole_remarks = _REMARK.sub(lambda remark: f"({' '.join(sorted(_words(remark[0])))})", listed)
        listed = re.split(r"[,;·|]| (?:and|&|\+|/|vs\.?) (?![^()]{0,80}\))", whole_remarks)
    parts = listed if isinstance(listed, list | dict) else ()
    names = (part.get("name", "") if isinstance(part, dict) else part for part in parts)
    return [name for given in names if _words(name := str(given).strip(' []"*`.'))]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _same_words(entry: str, name: str) -> bool:
    return _words(name) in (_words(entry), _words(_REMARK.sub("", entry)))


def _within(entry: str, name: str) -> bool:
    return _words(name) <= _words(entry)


def _shares_a_word(entry: str, name: str) -> bool:
    return any(word.isalpha() for word in _words(entry) & _words(name))


def _both_claude(entry: str, name: str) -> bool:
    return bool(_words(entry) & _CLAUDE and _words(name) & _CLAUDE)
