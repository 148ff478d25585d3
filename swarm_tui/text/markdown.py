"""Just enough of Markdown's structure to find required headings, and to set foreign text into a report."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from swarm_tui.text.plain import one_line

_FENCE = re.compile(r"[ \t]*+(`{3,}+|~{3,}+)(.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]++(.+)")
_BOLD_LINE = re.compile(r" {0,3}(?:\d{1,2}[.)] )?\*\*([^*]++)\*\*:?\s*+")
_MARKUP = re.compile(r"[\\`*_\[\]<>|~]")


def scan(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is part of a code fence."""
    for line, before, after in _fences(text):
        yield line, bool(before or after)


def closed(text: str) -> str:
    """With any open code fence closed, so that it cannot swallow what follows."""
    *_, (_, _, still_open) = _fences(text)
    return f"{text}\n{still_open}" if still_open else text


def has_code_block(text: str) -> bool:
    return any(fenced for _, fenced in scan(text))


def code_blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each fenced block's language and content, less the indent of its fence."""
    language, indent, lines = "", 0, list[str]()
    for line, before, after in _fences(closed(text)):
        if after and not before:
            language = line.strip().lstrip("`~").strip().lower()
            indent, lines = len(line) - len(line.lstrip()), []
        elif after:
            lines.append(line[min(indent, len(line) - len(line.lstrip(" "))) :])
        elif before:
            yield language, "\n".join(lines)


def demoted(text: str, highest: int) -> str:
    """With no heading above level `highest`, so that the text can stand under one of ours."""
    lines = [(line, None if fenced else _HEADING.fullmatch(line)) for line, fenced in scan(closed(text))]
    shift = max(0, highest - min((len(heading[1]) for _, heading in lines if heading), default=highest))
    return "\n".join(
        f"{'#' * min(len(heading[1]) + shift, 6)} {heading[2]}" if heading else line
        for line, heading in lines
    )


def fenced(text: str, language: str = "") -> str:
    """As a code block that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def literal(text: str) -> str:
    """One line that Markdown shows as it is, in a table's cell too."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [[*map(literal, header)], ["---"] * len(header), *([*map(literal, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


@dataclass(frozen=True)
class Sections:
    preamble: str
    bodies: dict[str, str]
    """By required heading, in their order. One that is absent or has nothing under it is empty."""
    absent: tuple[str, ...] = ()

    @property
    def missing(self) -> list[str]:
        return [heading for heading, body in self.bodies.items() if not body]


def split_sections(text: str, required: Sequence[str], deepest: int = 6, bold: bool = False) -> Sections:
    """Headings match whatever their case, spacing and numbering. With `bold`, so does a line in bold."""
    wanted = {_bare(heading): heading for heading in required}
    preamble: list[str] = []
    bodies: dict[str, list[str]] = {}
    current = preamble
    for line, fenced in scan(_unwrapped(text)):
        title = None if fenced else _title(line, deepest, bold)
        if title and (heading := wanted.get(_bare(title))):
            current = bodies.setdefault(heading, [])
        else:
            current.append(line)
    joined = {heading: closed("\n".join(bodies.get(heading, ())).strip()) for heading in required}
    absent = tuple(heading for heading in required if heading not in bodies)
    return Sections("\n".join(preamble).strip(), joined, absent)


def _fences(text: str) -> Iterator[tuple[str, str, str]]:
    """Each line, with the fence that is open before it and after it."""
    opener, deepest_closer = "", 0
    for line in text.split("\n"):
        before = opener
        if fence := _FENCE.fullmatch(line):
            (marks, rest), indent = fence.groups(), fence.start(1)
            if not opener and not (marks[0] == "`" and "`" in rest):
                # In a diff, a fence that is one space in is an unchanged line of a Markdown file.
                opener, deepest_closer = marks, indent + (0 if rest.strip() in ("diff", "patch") else 3)
            elif opener and marks.startswith(opener) and not rest.strip() and indent <= deepest_closer:
                opener = ""
        yield line, before, opener


def _unwrapped(text: str) -> str:
    """Models often wrap a whole document in a ```markdown fence."""
    first, _, rest = text.strip().partition("\n")
    inner, _, last = rest.rpartition("\n")
    fence = _FENCE.fullmatch(first)
    return inner if fence and fence[2].strip().lower() in ("markdown", "md") and last == fence[1] else text


def _title(line: str, deepest: int, bold: bool) -> str | None:
    if (heading := _HEADING.fullmatch(line)) and len(heading[1]) <= deepest:
        return heading[2]
    return match[1] if bold and (match := _BOLD_LINE.fullmatch(line)) else None


def _bare(title: str) -> str:
    return "".join(filter(str.isalpha, title.replace("&", "and").casefold()))
