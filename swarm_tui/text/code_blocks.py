"""Tells a code block that is passed off as a file's text, which is checked as a quote, from a proposal."""

import re
import textwrap
from collections.abc import Container, Iterator
from itertools import groupby

from swarm_tui.text.markdown import scan

_PLACE = re.compile(
    r"(?<![\w./@-])(?P<file>[\w./@-]{1,200}\.[a-zA-Z]{1,5})(?![\w(/])"
    r"(?:`?(?::|#L|[ ,(]{1,3}(?:at |around )?(?:lines? |L))~?(?P<line>\d{1,7}))?"
)
_COMMENT = re.compile(r"\s*+(?:#|//|/\*|--|<!--|;)")
_HEADER_START = re.compile(r"\W*+(?:\w++:? ){0,3}\W*+")
_SIGNS = re.compile(
    r"\b(?:(?P<present>already|current(?:ly)?|existing|today|reads|says|shows|contains|reus\w++|as it stands)"
    r"|propos\w++|add|adding|insert|replace|replacement|rewrite|change|becomes?|sketch\w*+|patch|fix|suggest\w*+"
    r"|(?:I|we)(?:['’]d| would| could| should)|[cw]ould (?:look|be|read|go)|something like|roughly"
    r"|new (?:code|version|method|function|class|file|helper)|(?:new|after|instead|changed)(?=\W*$)"
    r"|(?:with|to)(?=:$))\b",
    re.IGNORECASE | re.MULTILINE,
)
_EDIT_NOTE = re.compile(r"(?:#|//) ?[<←-]* ?(?:new|added|changed|after|proposed)(?:[:,].*)?$", re.I | re.M)
_SENTENCE_CHARS = 300


def is_present(words: str) -> bool | None:
    """Whether they speak of code that is there, or of a proposal. Their last sign decides, if any does."""
    signs = [*_SIGNS.finditer(words)]
    return bool(signs[-1]["present"]) if signs else None


def blocks(reply: str) -> Iterator[tuple[str, list[str]]]:
    """The reply's lines in runs. Each code block, with its fences, comes with the sentence before it."""
    lead_in, fence = "", list[str]()
    for in_code, run in groupby(scan(reply), key=lambda scanned: scanned[1]):
        lines = [line for line, _ in run]
        if not in_code:
            last_line = "\n".join(lines).rstrip().rpartition("\n")[2]
            lead_in = last_line[-_SENTENCE_CHARS:].rpartition(". ")[2]
            yield "", lines
            continue
        for line in lines:
            fence.append(line)
            if len(fence) > 1 and re.fullmatch("`{3,}|~{3,}", line.strip()):
                yield lead_in or " ", fence
                lead_in, fence = "", []
        if fence:
            yield lead_in or " ", [*fence, "```"]
            fence = []


def with_tags(reply: str, only: Container[str] | None = None) -> str:
    """With a quote's tag in the place of each such block, or of those whose text is in `only`."""
    written = []
    for lead_in, lines in blocks(reply):
        is_plain = lead_in and not re.search("diff|patch", lines[0]) and "<quote" not in "".join(lines)
        parts = [*_parts(lead_in, lines)] if is_plain else []
        tags = [_tag(place, body, only) for place, _, body in parts]
        if not any(tags):
            written += lines
            continue
        for tag, (_, header, body) in zip(tags, parts, strict=True):
            written += [tag] if tag else [lines[0], *header, *body, lines[-1]]
    return "\n".join(written)


def _parts(lead_in: str, fence: list[str]) -> Iterator[tuple[re.Match[str] | None, list[str], list[str]]]:
    """The place that each part claims, its header and its body. A block may hold a before and an after."""
    parts: list[tuple[list[str], list[str]]] = [([], [])]
    for line in fence[1:-1]:
        if _is_header(line):
            if parts[-1][1]:
                parts.append(([], []))
            parts[-1][0].append(line)
        elif parts[-1][1] or line.strip():
            parts[-1][1].append(line)
    for number, (header, body) in enumerate(parts):
        heading = "\n".join([fence[0][:_SENTENCE_CHARS], *header])
        place, present = _place_in(heading), is_present(f"{lead_in}\n{heading}")
        is_headed = bool(place)
        if not place and number == 0:
            place = _place_in(lead_in)
            afterwards = lead_in[place.end() :] if place and not place["line"] else ""
            if present and len(afterwards.split()) > 1:
                present = is_present(afterwards)  # the file may be named only in passing
            is_headed = len(_PLACE.sub("", lead_in).split()) <= 2
        if place and present is None:
            present = is_headed and bool(place["line"])
        is_edited = _EDIT_NOTE.search("\n".join(body))
        yield place if present and not is_edited else None, header, body


def _is_header(line: str) -> bool:
    start = _HEADER_START.match(line) if _COMMENT.match(line) and len(line) < _SENTENCE_CHARS else None
    place = _place_in(line) if start else None
    if start and place:
        return place.start() <= start.end()
    return bool(_EDIT_NOTE.match(line.strip()))


def _place_in(words: str) -> re.Match[str] | None:
    """The last one. Without a line or a folder, `response.json` is as likely to be code as a file."""
    places = [
        place
        for place in _PLACE.finditer(words)
        if place["line"]
        or "/" in place["file"]
        or re.search(r"\.(?:py|[jt]sx?|go|rs|java|rb)$", place["file"])
    ]
    return places[-1] if places else None


def _tag(place: re.Match[str] | None, body: list[str], only: Container[str] | None) -> str:
    text = textwrap.dedent("\n".join(body)).strip("\n").rstrip()
    if not place or not text or (only is not None and text not in only):
        return ""
    return f'<quote file="{place["file"]}" line="{place["line"] or ""}">{text}</quote>'
