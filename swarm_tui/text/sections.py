"""Finds the headings that a reply was asked to have."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from swarm_tui.text.markdown import HEADING, closed, scan, unwrapped

_BOLD_TITLE = re.compile(r" {0,3}(?:\d{1,2}[.)] )?\*\*([^*]++)\*\*[:：]?\s*+(.*)")
_UNDERLINE = re.compile(r" {0,3}(?:={3,}+|-{3,}+)\s*+")
_ASIDE = r"[()\[\]（）:：/|—–,]| - "
_ENGLISH = r"(?i)\b(?:the|and|of|that|with|for|this|it|to|be|not)\b"
_BOLD_LEVEL = 7


@dataclass(frozen=True)
class Sections:
    preamble: str
    bodies: dict[str, str]
    """By required heading, in their order. One that is absent or has nothing under it is empty."""
    absent: tuple[str, ...] = ()

    @property
    def missing(self) -> list[str]:
        return [heading for heading, body in self.bodies.items() if not body]


@dataclass(frozen=True)
class _Title:
    line: int
    level: int
    text: str
    rest: str = ""
    """What follows a title in bold on the same line."""


def split_sections(
    text: str, required: Sequence[str], deepest: int = 6, bold: bool = False, unwanted: Sequence[str] = ()
) -> Sections:
    """Headings match whatever their case, spacing and numbering, and with an aside such as `(this week)`.

    Headings that were translated match by their order, if there are just as many as were asked for. With
    `bold`, a line in bold is a heading too. Sections under an `unwanted` heading are dropped.
    """
    lines = list(scan(unwrapped(text)))
    titles = [
        title for title in _titles(lines) if title.level <= deepest or (bold and title.level == _BOLD_LEVEL)
    ]
    named = _by_name(titles, [*required, *unwanted])
    if not set(required) <= set(named.values()):
        named |= _by_order(
            [title for title in titles if named.get(title) not in unwanted], named, required, text
        )

    starts = {title.line: title for title in named}
    preamble: list[str] = []
    bodies: dict[str, list[str]] = {}
    current = preamble
    for number, (line, _) in enumerate(lines):
        if title := starts.get(number):
            current = bodies.setdefault(named[title], [])
            current += [title.rest] if title.rest else []
        elif not (number - 1 in starts and _UNDERLINE.fullmatch(line)):
            current.append(line)

    joined = {heading: closed("\n".join(bodies.get(heading, ())).strip()) for heading in required}
    absent = tuple(heading for heading in required if heading not in bodies)
    return Sections("\n".join(preamble).strip(), joined, absent)


def _titles(lines: Sequence[tuple[str, bool]]) -> list[_Title]:
    titles = []
    for number, (line, fenced) in enumerate(lines):
        if fenced:
            continue
        if heading := HEADING.fullmatch(line):
            titles.append(_Title(number, len(heading[1]), heading[2]))
        elif in_bold := _BOLD_TITLE.fullmatch(line):
            if not in_bold[2] or line[: in_bold.start(2)].rstrip("* ").endswith((":", "：")):
                titles.append(_Title(number, _BOLD_LEVEL, in_bold[1], in_bold[2]))
        elif number and _UNDERLINE.fullmatch(line) and 0 < len(lines[number - 1][0]) < 80:
            above = lines[number - 1][0]
            titles += [_Title(number - 1, 2, above)] if above[0].isalnum() and above[-1].isalnum() else []
    return titles


def _by_name(titles: Sequence[_Title], headings: Sequence[str]) -> dict[_Title, str]:
    """A title with an aside counts only for a heading that is not there as it was asked for."""
    wanted = {_bare(heading): heading for heading in headings}
    named = {
        title: wanted[_bare(title.text)] for title in titles if not title.rest and _bare(title.text) in wanted
    }
    for heading in [heading for heading in headings if heading not in named.values()]:
        near = [title for title in titles if _bare(heading) in map(_bare, re.split(_ASIDE, title.text))]
        if near := [title for title in near if title not in named]:
            named[min(near, key=lambda title: title.level)] = heading
    return named


def _by_order(
    titles: Sequence[_Title], named: dict[_Title, str], required: Sequence[str], text: str
) -> dict[_Title, str]:
    for level in sorted({title.level for title in titles}):
        same = [title for title in titles if title.level == level and not title.rest]
        if len(same) == len(required) > 1:
            in_order = dict(zip(same, required, strict=True))
            fits = all(
                in_order.get(title) == heading for title, heading in named.items() if heading in required
            )
            return in_order if fits and _is_translated(same, text) else {}
    return {}


def _is_translated(titles: Sequence[_Title], text: str) -> bool:
    words = len(text.split())
    beyond_ascii = any(char.isalpha() and not char.isascii() for title in titles for char in title.text)
    return beyond_ascii or (words >= 40 and len(re.findall(_ENGLISH, text)) * 50 < words)


def _bare(title: str) -> str:
    return "".join(filter(str.isalpha, title.replace("&", "and").casefold())).removesuffix("s")
