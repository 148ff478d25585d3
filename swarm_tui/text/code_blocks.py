"""Tells code that is passed off as a file's text, which is checked as a quote, from a proposal."""

import re
import textwrap
from collections.abc import Callable, Container, Iterator
from functools import partial
from itertools import groupby

from swarm_tui.text.markdown import scan

_PLACE = re.compile(
    r"(?<![\w./@-])(?P<file>[\w./@-]{1,200}\.[a-zA-Z]{1,5})(?![\w(/])"
    r"(?:`?(?::|#L|[ ,(]{1,3}(?:at |around )?(?:lines? |L))~?(?P<line>\d{1,7}))?"
)
_LINE_FIRST = re.compile(r"\b[Ll]ine (\d{1,7}) (?:of|in) (`?[\w./@-]{1,200}\.[a-zA-Z]{1,5})")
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

_TAGGED = re.compile(r"(?ims)((?:^ *+>[^\n]*?)?<quote\b.*?(?:</quote\s*>|\Z))")
_BLOCKQUOTE = re.compile(r"(?m)^(?P<lead_in>(?! *>).*+\n(?: *+\n){0,2})?(?P<lines>(?:^ *+>.*+\n?)++)")
_SPAN = re.compile(r'`([^`\n]++)`|["“]([^"“”`\n]++)["”]')
_LINE = re.compile(r"(?::|L|[Ll]ines? )~?\d")
_ONLY_A_NAME = re.compile(r"[\w./:@#-]++(?:\((?:\.{3}|…)?\))?")
_AFTER_THE_PLACE = re.compile(
    r"(?:[-–]L?\d++)?[`*)]*+,?(?: (?:which|it|already|currently|still|now|\w+ly))*+"
    r"(?::| [-–—]| (?:reads|says|states|shows|has|is|contains|does)(?: this| the line)?[:,]?"
    r"| (?P<loosely>calls|sets|runs|checks|defines|returns|raises|uses)) $"
)
_BEFORE_THE_PLACE = re.compile(r" \((?:see |at |in )?`?|,? (?P<loosely>at|in|on|from) `?")
_NOT_THE_FILES = re.compile(
    r"\b(?:[A-Z]\w+ [A-Z]\b|(?i:should|would|could|will|must|put|pass|use|set|write|make|if|no|not)\b)"
)
"""Another seat's words, as after `Advisor B`, or code that is wished for or denied."""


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
    """With a quote's tag in the place of each such block or span, or of those whose text is in `only`."""
    written = []
    for lead_in, lines in blocks(reply):
        if not lead_in:
            prose = _outside_tags("\n".join(lines), _BLOCKQUOTE, partial(_tagged_blockquote, only))
            written.append(_outside_tags(prose, _SPAN, partial(_tagged_span, only)))
            continue
        is_plain = not re.search("diff|patch", lines[0]) and "<quote" not in "".join(lines)
        parts = [*_parts(lead_in, lines)] if is_plain else []
        tags = [_tag(place, body, only, from_its_start=True) for place, _, body in parts]
        if not any(tags):
            written += lines
            continue
        for tag, (_, header, body) in zip(tags, parts, strict=True):
            written += [tag] if tag else [lines[0], *header, *body, lines[-1]]
    return "\n".join(written)


def _outside_tags(prose: str, pattern: re.Pattern[str], change: Callable[[re.Match[str]], str]) -> str:
    parts = _TAGGED.split(prose)
    parts[::2] = [pattern.sub(change, part) for part in parts[::2]]
    return "".join(parts)


def _tagged_blockquote(only: Container[str] | None, block: re.Match[str]) -> str:
    """Its place is in the sentence before it, or is its own last line."""
    lead_in = block["lead_in"] or ""
    sentence = lead_in.rstrip()[-_SENTENCE_CHARS:].rpartition(". ")[2]
    lines = [re.sub(r"^ *> ?", "", line) for line in block["lines"].splitlines() if "```" not in line]
    place = _place_in(sentence) if not sentence.endswith(".") else None
    if lines[1:] and re.match(r"[—–]|--? ", lines[-1]):
        place = _place_in(lines.pop()[:_SENTENCE_CHARS])
    if not place or not _is_attributed(sentence, loosely=not place["line"]):
        return block[0]
    text = "\n".join(lines).strip()
    tag = _tag(place, [text[1:-1] if re.fullmatch(r'["“][^"“”]+["”]', text) else text], only)
    return lead_in + tag + ("\n" if block[0].endswith("\n") else "") if tag else block[0]


def _tagged_span(only: Container[str] | None, span: re.Match[str]) -> str:
    """As in "a.py:4 reads `x = 1`" and "`x = 1` (a.py:4)". A name alone is a mention, and no quote."""
    text, prose = (span[1] or span[2].rstrip(".,")).strip(), span.string
    is_near_a_line = _LINE.search(prose, max(0, span.start() - _SENTENCE_CHARS), span.end() + _SENTENCE_CHARS)
    if not is_near_a_line or _ONLY_A_NAME.fullmatch(text) or _PLACE.fullmatch(text):
        return span[0]
    before = re.split(r"\. |\n", prose[max(0, span.start() - _SENTENCE_CHARS) : span.start()])[-1]
    after = re.split(r"\. |\n", prose[span.end() : span.end() + _SENTENCE_CHARS])[0]
    is_statement = bool(span[1] and re.search(r"[ =]", text))  # `send(request)` may be a paraphrase
    place = _place_in(before)
    link = _AFTER_THE_PLACE.match(place.string, place.end()) if place else None
    if link:
        is_quote = _is_attributed(before) and (is_statement or not link["loosely"])
    else:
        link = _BEFORE_THE_PLACE.match(after)
        place = _PLACE.match(after, link.end()) if link else None
        loosely = bool(link and link["loosely"])
        is_quote = is_statement and _is_attributed(before + after if loosely else before, loosely)
    if not (place and place["line"] and is_quote):
        return span[0]
    return _tag(place, [text], only) or span[0]


def _is_attributed(words: str, loosely: bool = False) -> bool:
    """Where code is only `loosely` tied to its place, the words have to say that it is there."""
    present = is_present(words)
    if _NOT_THE_FILES.search(re.sub(r"`[^`]*`", "", words)):
        return False
    return bool(present) if loosely else present is not False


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
        for place in _PLACE.finditer(_LINE_FIRST.sub(r"\2:\1", words))
        if place["line"]
        or "/" in place["file"]
        or re.search(r"\.(?:py|[jt]sx?|go|rs|java|rb)$", place["file"])
    ]
    return places[-1] if places else None


def _tag(
    place: re.Match[str] | None, body: list[str], only: Container[str] | None, from_its_start: bool = False
) -> str:
    """A code block begins at the first line of a range such as `a.py:4-9`. A span may be anywhere in it."""
    text = textwrap.dedent("\n".join(body)).strip("\n").rstrip()
    if not place or not text or "</quote" in text.lower() or (only is not None and text not in only):
        return ""
    is_within_range = not from_its_start and re.match(r"[-–]L?\d", place.string[place.end() :])
    line = "" if is_within_range else place["line"] or ""
    return f'<quote file="{place["file"]}" line="{line}">{text}</quote>'
