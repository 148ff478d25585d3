"""Finds an excerpt in a file, as models copy one: reindented, rewrapped, or shortened with an ellipsis."""

import html
import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate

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
_MOST_PLACES = 1_000


class Searchable:
    """A file's text, ready for many searches. Nothing is prepared until it is needed."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def line_count(self) -> int:
        return self.text.removesuffix("\n").count("\n") + 1

    def find(self, excerpt: str, near: int | None = None, rewrapped: bool = True) -> tuple[int, int] | None:
        """Its first and last line, counted from 1. Of several places, the one nearest to line `near`.

        With `rewrapped`, it is also looked for without the marks at the start of each line, which costs more.
        """
        for without_margins in (False, True) if rewrapped else (False,):
            body = self._without_margins if without_margins else self._exact
            for pieces in _readings(excerpt, without_margins):
                if places := body.places(pieces):
                    return _nearest(places, near or 0)
        return None

    @cached_property
    def _exact(self) -> "_Body":
        return _Body(_squeezed(self.text))

    @cached_property
    def _without_margins(self) -> "_Body":
        return _Body(_unmargined(self._exact.lines))


class _Body:
    """Text without white space, which still knows its lines."""

    def __init__(self, lines: bytes) -> None:
        self.lines, self._joined = lines, lines.replace(b"\n", b"")

    def places(self, pieces: Sequence[bytes]) -> list[tuple[int, int]]:
        found, start = list[tuple[int, int]](), -1
        while len(found) < _MOST_PLACES and (start := self._joined.find(pieces[0], start + 1)) >= 0:
            end = start + len(pieces[0])
            for piece in pieces[1:]:
                if (end := self._joined.find(piece, end)) < 0:
                    return found
                end += len(piece)
            found.append((self._line_at(start), self._line_at(end - 1)))
        return found

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._line_ends, offset) + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(map(len, self.lines.split(b"\n"))))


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
    for lookalike, plain in () if text.isascii() else _LOOKALIKES.items():
        text = text.replace(lookalike, plain)
    return text.encode("utf-8", "replace").translate(None, _SPACE)


def _unmargined(lines: bytes) -> bytes:
    return _MARGIN.sub(b"\n", b"\n" + lines)[1:]
