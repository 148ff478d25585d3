"""A position in a reply, which the readers of all edit formats share."""

import re

from swarm_tui.text.edits.hunks import BadEdit
from swarm_tui.text.plain import one_line

FENCE = re.compile(r"(`{3,}+|~{3,}+)([^`]*+)")


class Cursor:
    def __init__(self, text: str) -> None:
        self._lines = text.replace("\r\n", "\n").split("\n")
        self.position = 0
        self.indent = 0
        """That of the edit being read, which may stand in a list item. It is cut from each line."""
        self.fence = ""
        """The marks of the code fence that is open here."""

    @property
    def ended(self) -> bool:
        return self.position >= len(self._lines)

    def peek(self, ahead: int = 0) -> str:
        """Past the end, every line is empty."""
        line = self._lines[self.position + ahead] if self.position + ahead < len(self._lines) else ""
        return line[min(self.indent, len(line) - len(line.lstrip(" "))) :]

    def take(self) -> str:
        line = self.peek()
        self.position += 1
        return line

    def align(self) -> None:
        """Take the indent of the current line as that of what follows."""
        line = self._lines[self.position]
        self.indent = len(line) - len(line.lstrip(" "))


def stray(line: str) -> BadEdit:
    return BadEdit(f"{one_line(line, 60)!r} is in no hunk, or does not start with a space, + or -")
