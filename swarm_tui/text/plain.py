"""Foreign text made safe to show: what a terminal would display, with nothing that it would obey."""

import re
from enum import Enum, auto

_SPECIAL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PARAMETERS = re.compile(r"[\x20-\x3f]*")
_INTERMEDIATES = re.compile(r"[\x20-\x2f]*")
_STRING_BODY = re.compile(r"[^\x07\x1b\x9c\n]*")  # a newline ends it too, or it could swallow a reply


class _Within(Enum):
    TEXT = auto()
    ESCAPE = auto()
    SHORT_SEQUENCE = auto()
    CONTROL_SEQUENCE = auto()
    STRING = auto()


class PlainText:
    """Gathers a stream. The result is the same however the stream is cut into chunks."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._line: list[str] = []
        self._returned = False
        self._within = _Within.TEXT

    @property
    def text(self) -> str:
        self._lines = ["".join(self._lines)]
        return self._lines[0] + "".join(self._line)

    def feed(self, chunk: str) -> None:
        position = 0
        while position < len(chunk):
            if self._within is not _Within.TEXT:
                position = self._skip_sequence(chunk, position)
            elif special := _SPECIAL.search(chunk, position):
                self._write(chunk[position : special.start()])
                self._obey(special[0])
                position = special.end()
            else:
                self._write(chunk[position:])
                return

    def _write(self, text: str) -> None:
        if not text:
            return
        if self._returned and text[0] != "\n":
            self._line.clear()  # a spinner's frame, now overwritten
        self._returned = False
        finished, newline, rest = text.rpartition("\n")
        if newline:
            self._lines += [*self._line, finished, newline]
            self._line.clear()
        if rest:
            self._line.append(rest)

    def _obey(self, char: str) -> None:
        if char == "\x1b":
            self._within = _Within.ESCAPE
        elif char == "\x9b":
            self._within = _Within.CONTROL_SEQUENCE
        elif char == "\r":
            self._returned = True
        elif char == "\b" and self._line:
            last = self._line.pop()
            self._line += [*last[:-1]]
        elif char >= "\ud800":
            self._write("\ufffd")
        elif char >= "\u202a":  # it would reorder the text after it, so that it reads as something else
            self._write(f"\\u{ord(char):04x}")

    def _skip_sequence(self, chunk: str, position: int) -> int:
        if self._within is _Within.ESCAPE:
            if chunk[position] in "[]PX^_":
                self._within = _Within.CONTROL_SEQUENCE if chunk[position] == "[" else _Within.STRING
                return position + 1
            self._within = _Within.SHORT_SEQUENCE
        body = {_Within.CONTROL_SEQUENCE: _PARAMETERS, _Within.STRING: _STRING_BODY}
        skipped = body.get(self._within, _INTERMEDIATES).match(chunk, position)
        position = skipped.end() if skipped else position
        if position == len(chunk):
            return position
        within, self._within = self._within, _Within.TEXT
        if within is _Within.STRING or not "\x30" <= chunk[position] <= "\x7e":
            return position
        if within is _Within.CONTROL_SEQUENCE and chunk[position] == "G":
            self._returned = True  # the other way in which spinners go back to the start of the line
        elif within is _Within.CONTROL_SEQUENCE and chunk[position] == "K" and self._returned:
            self._line.clear()
        return position + 1


def plain(text: str) -> str:
    if not _SPECIAL.search(text):
        return text
    stream = PlainText()
    stream.feed(text)
    return stream.text


def one_line(text: str, width: int | None = None) -> str:
    """Plain, on one line, and cut at `width` characters with an ellipsis."""
    line = " ".join(plain(text).split())
    return line if width is None or len(line) <= width else f"{line[: width - 1].rstrip()}…"
