"""The `*** Begin Patch` format, which OpenAI's models are trained to write."""

import re

from swarm_tui.text.edits.cursor import FENCE, Cursor, stray
from swarm_tui.text.edits.hunks import FileEdit, Hunk
from swarm_tui.text.edits.unified import read_hunks

FILE_HEADER = re.compile(r"\*{3} ?(add|update|delete) file: ?(.+)", re.IGNORECASE)
_MOVE = re.compile(r"\*{3} ?move to: ?(.+)", re.IGNORECASE)
_END_OF_FILE = "*** End of File"


def read_file_section(cursor: Cursor) -> FileEdit:
    """From a line such as `*** Update File: PATH` to the next line with three stars."""
    header = FILE_HEADER.fullmatch(cursor.take())
    assert header
    action, path = header[1].lower(), _path(header[2])
    edit = FileEdit(None if action == "add" else path, None if action == "delete" else path)
    if move := _MOVE.fullmatch(cursor.peek()):
        edit.new = _path(move[1])
        cursor.position += 1
    body = []
    while not cursor.ended and not _ends_section(cursor.peek()):
        body.append(cursor.take())
    for part in f"{chr(10).join(body)}\n".split(f"{_END_OF_FILE}\n"):
        if edit.hunks:
            edit.hunks[-1].at_end = True
        edit.hunks += _hunks(part)
    return edit


def _ends_section(line: str) -> bool:
    return (line.startswith("***") and line != _END_OF_FILE) or bool(FENCE.fullmatch(line))


def _hunks(text: str) -> list[Hunk]:
    body = Cursor(text)
    body.fence = "```"  # the section has an end of its own, so no line in it is prose
    hunks = read_hunks(body)
    if not body.ended:
        raise stray(body.peek())
    return hunks


def _path(text: str) -> str:
    return text.strip().removesuffix("***").strip(' `"')
