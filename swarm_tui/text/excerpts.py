"""Finds an excerpt in a file, as models copy one: reindented, rewrapped, or shortened with an ellipsis."""

import html
import re
import textwrap
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

_SPACE = b" \t\r\v\f"
_LOOKALIKES = {"\xa0": " ", "\u3000": " ", "“": '"', "”": '"', "‘": "'", "’": "'"}
# What a line starts with in a comment, a quotation or a diff. Rewrapping moves these, or drops them.
_MARGIN = re.compile(rb"\n[-+]?(?:#++|//++|\*|>|--)?")
_LINE_NUMBER = re.compile(r"^ *+\d{1,7} ?[|:]", re.MULTILINE)
_DOTS = r"(?:\.{3,}+|…|\. \. \.)"
_ELLIPSIS = re.compile(
    rf"(?:#|//|/\*|<!--|--) ?[\[(]?{_DOTS}(?:[\])]| ?\*/| ?-->|[^\n]{{1,60}}?{_DOTS}| \([^\n]{{1,60}}\))?"
    rf"|\[{_DOTS}\]|\({_DOTS}\)|{_DOTS}"
)
_NEGATION = re.compile(rb"(?:not|never|n't|!|\bno)\Z", re.IGNORECASE)
_IN_A_WORD = re.compile(rb"(?<=\w)(?<!\\[nrt])\w|(?<=\d)\.\d|(?<=\d\.)\d")
_BEFORE_DOTS, _AFTER_DOTS = re.compile(rf"(\S) ?[\[(]?{_DOTS}"), re.compile(rf"{_DOTS}[\])]? ?(\S)")
_MOST_PLACES = 1_000
_SHORT_GAP, _LONG_GAP = 3, 40
"""In lines."""
_LINE_CHARS = 2_000


class Place(NamedTuple):
    """Where an excerpt stands. Lines count from 1."""

    first: int
    last: int
    spans: tuple[tuple[int, int], ...] = ()
    """The first and last line of each piece, if the excerpt leaves out something that a reader needs."""
    hides_negation: bool = False


class Searchable:
    """A file's text, ready for many searches. Nothing is prepared until it is needed."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def line_count(self) -> int:
        return self.text.removesuffix("\n").count("\n") + 1

    def find(self, excerpt: str, near: int | None = None, rewrapped: bool = True) -> Place | None:
        """Of several places, the one nearest to line `near`.

        With `rewrapped`, it is also looked for without the marks at the start of each line, which costs more.
        """
        for without_margins in (False, True) if rewrapped else (False,):
            body = self._without_margins if without_margins else self._exact
            for pieces in _readings(excerpt, without_margins):
                if places := body.places(pieces, excerpt):
                    return body.place(places[_nearest([*places], near or 0)], pieces)
        return None

    def passages(self, place: Place) -> tuple[tuple[int, str], ...]:
        """The real text of a shortened excerpt, with its short gaps filled. Each part has its first line."""
        joined: list[tuple[int, int]] = []
        for first, last in place.spans:
            is_near = joined and first - joined[-1][1] - 1 <= _SHORT_GAP
            joined.append((joined.pop()[0] if is_near else first, last))
        return tuple(
            (first, textwrap.dedent("\n".join(line[:_LINE_CHARS] for line in self._lines[first - 1 : last])))
            for first, last in joined
        )

    def is_spliced(self, place: Place) -> bool:
        """Whether a long gap runs out of the block that the excerpt began in, as into another function."""
        depth = _depth(self._lines[place.first - 1])
        gaps = (self._lines[end:start] for (_, end), (start, _) in pairwise(place.spans))
        long_gaps = (line for gap in gaps if len(gap) > _LONG_GAP for line in gap)
        return any(line.lstrip()[:1].isalpha() and _depth(line) <= depth for line in long_gaps)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _exact(self) -> "_Body":
        return _Body(_squeezed(self.text), self.text)

    @cached_property
    def _without_margins(self) -> "_Body":
        return _Body(_unmargined(self._exact.lines), self.text)


class _Body:
    """Text without white space, which still knows its lines."""

    def __init__(self, lines: bytes, original: str) -> None:
        self.lines, self._joined = lines, lines.replace(b"\n", b"")
        self._original = original
        self._spaces: dict[int, set[int]] = {}
        """By line, where its white space stood, counted from the line's end."""

    def places(self, pieces: Sequence[bytes], excerpt: str) -> dict[tuple[int, int], list[int]]:
        """The offset of each piece, by the first and last line of each place."""
        found: dict[tuple[int, int], list[int]] = {}
        start = -1
        for _ in range(_MOST_PLACES):
            start = self._find(pieces[0], start + 1, excerpt)
            offsets = [start]
            for before, piece in pairwise(pieces):
                if offsets[-1] >= 0:
                    offsets.append(self._find(piece, offsets[-1] + len(before), excerpt))
            if offsets[-1] < 0:
                break
            found[self._line_at(start), self._line_at(offsets[-1] + len(pieces[-1]) - 1)] = offsets
        return found

    def place(self, offsets: Sequence[int], pieces: Sequence[bytes]) -> Place:
        ranges = [(start, start + len(piece)) for start, piece in zip(offsets, pieces, strict=True)]
        spans = tuple((self._line_at(start), self._line_at(end - 1)) for start, end in ranges)
        gaps = (self._joined[end:start] for (_, end), (start, _) in pairwise(ranges))
        hides_negation = any(_NEGATION.search(gap[-8:]) for gap in gaps)
        follows_negation = _NEGATION.search(self._joined[max(0, offsets[0] - 8) : offsets[0]])
        is_cut = any(map(self._is_in_a_word, ranges[0]))
        shortened = spans if len(spans) > 1 or follows_negation or is_cut else ()
        return Place(spans[0][0], spans[-1][1], shortened, hides_negation)

    def _find(self, piece: bytes, start: int, excerpt: str) -> int:
        """A piece starts or ends inside a word or a number only where an ellipsis beside it says so."""
        for _ in range(_MOST_PLACES):
            start = self._joined.find(piece, start)
            if start < 0:
                break
            starts_well = not self._is_in_a_word(start) or chr(piece[0]) in _AFTER_DOTS.findall(excerpt)
            is_whole = not self._is_in_a_word(start + len(piece))
            if starts_well and (is_whole or chr(piece[-1]) in _BEFORE_DOTS.findall(excerpt)):
                return start
            start += 1
        return -1

    def _is_in_a_word(self, offset: int) -> bool:
        if not _IN_A_WORD.match(self._joined, offset):
            return False
        line = self._line_at(offset - 1)
        if line not in self._spaces:
            words = _plain(self._original_lines[line - 1]).split()
            self._spaces[line] = set(accumulate(map(len, reversed(words)), initial=0))
        to_the_end = self._line_ends[line - 1] - offset
        spaces = {to_the_end}
        if b"." in self._joined[offset - 1 : offset + 1]:  # a number has no space on either side of its point
            spaces.add(to_the_end - 1 if self._joined.startswith(b".", offset) else to_the_end + 1)
        return self._spaces[line].isdisjoint(spaces)

    @cached_property
    def _original_lines(self) -> list[str]:
        return self._original.split("\n")

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._line_ends, offset) + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(map(len, self.lines.split(b"\n"))))


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _nearest(places: Sequence[tuple[int, int]], line: int) -> tuple[int, int]:
    """An early match of the first piece spans the true place too, so each end keeps its latest start.

    A place that starts at the very line needs no such care.
    """
    tightest = [(first, last) for last, first in {last: first for first, last in places}.items()]
    exact = (place for place in places if place[0] == line)
    return next(exact, None) or min(tightest, key=lambda place: max(place[0] - line, line - place[1], 0))


@lru_cache(maxsize=4)  # one excerpt is tried in file after file
def _readings(excerpt: str, without_margins: bool) -> list[tuple[bytes, ...]]:
    """The pieces that have to stand in the file in this order, for each way to read the excerpt."""
    readings, unwrapped = [], excerpt.strip().strip("`")
    numberless = _LINE_NUMBER.sub("", unwrapped)
    for text in dict.fromkeys((excerpt, unwrapped, numberless, html.unescape(numberless))):
        for parts in ([text], _ELLIPSIS.split(text), re.split(_DOTS, text)):
            squeezed = (
                _unmargined(_squeezed(part)) if without_margins else _squeezed(part) for part in parts
            )
            if pieces := tuple(piece for each in squeezed if (piece := each.replace(b"\n", b""))):
                readings.append(pieces)
    return list(dict.fromkeys(readings))


def _squeezed(text: str) -> bytes:
    return _plain(text).translate(None, _SPACE)


def _plain(text: str) -> bytes:
    for lookalike, plain in () if text.isascii() else _LOOKALIKES.items():
        text = text.replace(lookalike, plain)
    return text.encode("utf-8", "replace")


def _unmargined(lines: bytes) -> bytes:
    return _MARGIN.sub(b"\n", b"\n" + lines)[1:]
