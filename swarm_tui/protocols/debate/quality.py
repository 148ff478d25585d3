"""Checks of an answer's form. They never weigh an opinion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from swarm_tui.kit import Seat, Setup, has_code_block, one_line, stated
from swarm_tui.protocols.debate.options import OTHER, DebateOptions
from swarm_tui.protocols.debate.panel import Debate

FEWEST_WORDS, MOST_WORDS, PASS_MARK = 50, 1_000, 50

# Thai, Lao, Myanmar, Khmer, kana and Han, which are written without spaces.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]")
_CODE_SUFFIXES = (
    "py js jsx mjs ts tsx go rs java kt scala swift c h cc cpp hpp cs rb php ex exs lua sh sql tf vue"
)
_CODE_LINE = re.compile(r"^[ \t]*+(?:def|func|fn|function) \w++\(|^#(?:include|!/)|\) \{$", re.MULTILINE)
_ENDS_THE_OPTION = re.compile(
    r"""["'`”’*_\]>]*(?:$|[.!,;:](?: |$)| [-–—(]| (?:because|since|with|for|as)\b)"""
)
_POSITION_CHARS = 300


@dataclass(frozen=True)
class Expected:
    """The checks that apply to one answer."""

    words: int
    files: Sequence[str]
    code: bool
    other_labels: Sequence[str]

    @property
    def fewest_words(self) -> float:
        return min(FEWEST_WORDS, self.words / 2)


@dataclass(frozen=True)
class Grade:
    score: int
    length_ok: bool
    faults: tuple[str, ...]

    @property
    def passes(self) -> bool:
        return self.length_ok and self.score >= PASS_MARK

    def beats(self, other: "Grade") -> bool:
        return (self.score, self.length_ok) > (other.score, other.length_ok)


def expected_of(talk: Debate, seat: Seat, node: str = "") -> Expected:
    setup = talk.run.setup
    return Expected(
        words=talk.options.words_for(any(each.small for each in setup.nodes if each.name == node)),
        files=[file.name for file in setup.context],
        code=involves_code(setup),
        other_labels=[turn.seat.label for turn in talk.others_latest(seat)],
    )


def grade(answer: str, expected: Expected) -> Grade:
    words, folded = count_words(answer), answer.casefold()
    length_ok = expected.fewest_words <= words <= MOST_WORDS
    checks = {f"it has {words} words, where about {expected.words} were asked for": length_ok}
    if expected.files:
        names = (PurePosixPath(name).name.casefold() for name in expected.files)
        checks["it names none of the attached files"] = any(name in folded for name in names)
    if expected.code:
        checks["it has no code block"] = has_code_block(answer)
    if expected.other_labels:
        named = (re.search(rf"\b{label}\b", answer, re.IGNORECASE) for label in expected.other_labels)
        checks["it names no other advisor"] = any(named)
    score = round(100 * sum(checks.values()) / len(checks))
    return Grade(score, length_ok, tuple(fault for fault, passed in checks.items() if not passed))


def count_words(text: str) -> int:
    spaced, characters = _UNSPACED.subn(" ", text)
    return characters + sum(any(map(str.isalnum, word)) for word in spaced.split())


def involves_code(setup: Setup) -> bool:
    suffixes = {PurePosixPath(file.name).suffix[1:].lower() for file in setup.context}
    texts = (setup.question, *(file.text for file in setup.context))
    by_name = not suffixes.isdisjoint(_CODE_SUFFIXES.split())
    return by_name or any(has_code_block(text) or _CODE_LINE.search(text) for text in texts)


def option_of(position: str | None, options: Sequence[str]) -> str | None:
    """The option that a position is or starts with. Any other, such as "not Redis", is `other`."""
    if position is None or not options:
        return position
    said = position.strip("\"'`“”‘’*_[]<> ").casefold()
    rests = {
        option: said[len(option.casefold()) :] for option in options if said.startswith(option.casefold())
    }
    chosen = [option for option, rest in rests.items() if _ENDS_THE_OPTION.match(rest)]
    return max(chosen, key=len, default=OTHER)


def position_of(answer: str, options: DebateOptions) -> str | None:
    said = (options.short_answer and stated(answer, "ANSWER")) or stated(answer, "POSITION")
    return option_of(said and one_line(said, _POSITION_CHARS), options.options)
