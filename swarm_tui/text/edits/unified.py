"""Unified diffs, with or without git's headers. Counts are ignored, and line numbers are only hints."""

import re

from swarm_tui.text.edits.cursor import FENCE, Cursor, stray
from swarm_tui.text.edits.hunks import NO_FILE, BadEdit, FileEdit, Hunk

_HUNK = re.compile(r"@@(?: ?-(\d{1,9})[\d,+ ]*+)?(?:.{0,40}?@@)?(.*)")
_GIT_NAMES = re.compile(r'diff --git ("[^"]++"|a/.{1,999}?(?= "?b/)|\S++) (.+)')
_GIT_HEADER = re.compile(
    r"(index|(?:dis)?similarity index|(?:old|new|new file|deleted file) mode"
    r"|(?:rename|copy) (?:from|to)) (.+)"
)
_BETWEEN_FILES = ("diff ", "index ", "Index: ", "=====", "new file mode", "deleted file mode")
_LIST_ITEM_OR_RULE = re.compile(r"- (?:\w|\*\*\w|`).*|-{3,}")
_CHANGED_LINE = re.compile(r"\+|-(?! \S|-+$)")
_LINES_TO_LOOK_AHEAD = 20


def starts_diff(cursor: Cursor) -> bool:
    return cursor.peek().startswith(("diff --git ", "rename from ")) or _at_file_names(cursor)


def starts_hunk(line: str) -> bool:
    return line.rstrip() == "@@" or line.startswith(("@@ ", "@@-"))


def read_diff(cursor: Cursor) -> FileEdit:
    """One file's part of a diff."""
    edit = _git_headers(cursor)
    if _at_file_names(cursor):
        names = _path(cursor.peek()[4:], "a/"), _path(cursor.peek(1)[4:], "b/")
        # Without a hunk, a rename is directly followed by the next file's names.
        if edit.old == edit.new or names[0] in (edit.old, None) or names[1] in (edit.new, None):
            edit.old, edit.new = names
            cursor.position += 2
    if not (edit.old or edit.new):
        raise BadEdit("a diff names no file; start it with `--- a/PATH` and `+++ b/PATH`")
    edit.hunks = read_hunks(cursor)
    return edit


def read_hunks(cursor: Cursor) -> list[Hunk]:
    hunks: list[Hunk] = []
    while not cursor.ended and not starts_diff(cursor):
        line = cursor.peek()
        if header := _HUNK.fullmatch(line):
            outer = (
                hunks.pop().headings if hunks and not hunks[-1].lines else ()
            )  # as in `@@ class`, `@@ def`
            heading = (header[2].strip(),) if any(map(str.isalnum, header[2])) else ()
            hunks.append(Hunk(int(header[1]) if header[1] else None, (*outer, *heading)))
        elif line[:1] not in ("", " ", "+", "-", "\\"):
            _require_end(cursor)
            break
        elif not cursor.fence and _prose_follows(cursor):
            break
        elif hunks:
            hunks[-1].lines.append(line)
        elif line.strip():
            hunks.append(Hunk(lines=[line]))
        cursor.position += 1
    return _trimmed(hunks)


def _trimmed(hunks: list[Hunk]) -> list[Hunk]:
    """Empty lines after a hunk only set it apart from what follows."""
    for hunk in hunks:
        while hunk.lines and not hunk.lines[-1]:
            hunk.lines.pop()
    return [hunk for hunk in hunks if hunk.lines]


def _at_file_names(cursor: Cursor) -> bool:
    if not (cursor.peek().startswith("--- ") and cursor.peek(1).startswith("+++ ")):
        return False
    # A changed SQL or Lua comment looks the same, but is prose with no hunk header after it.
    return cursor.peek(2).startswith("@@") or len(cursor.peek().partition("\t")[0].split()) <= 2


def _git_headers(cursor: Cursor) -> FileEdit:
    edit = FileEdit(None, None)
    if cursor.peek().startswith("diff --git ") and (names := _GIT_NAMES.fullmatch(cursor.take())):
        edit.old, edit.new = _path(names[1], "a/"), _path(names[2], "b/")
    while header := _GIT_HEADER.fullmatch(cursor.peek()):
        cursor.position += 1
        name, value = header.groups()
        if name in ("new mode", "new file mode"):
            if value.strip() not in ("100644", "100755"):
                raise BadEdit(f"{edit.new} gets the mode {value}; an edit can only make plain files")
            edit.executable = value.strip() == "100755"
        if name.endswith((" from", "new file mode")):
            edit.old, edit.keeps_old = _path(value) if "from" in name else None, name == "copy from"
        elif name.endswith((" to", "deleted file mode")):
            edit.new = _path(value) if name.endswith(" to") else None
    if cursor.peek().startswith(("Binary files ", "GIT binary patch")):
        raise BadEdit(f"{edit.new or edit.old} is changed as a binary file, which an edit cannot do")
    return edit


def _require_end(cursor: Cursor) -> None:
    """A line that is no part of a hunk must not cut one short."""
    line = cursor.peek()
    if FENCE.fullmatch(line) or line.startswith((*_BETWEEN_FILES, "*** End Patch", "</")) or line == "EOF":
        return
    if cursor.fence:
        raise stray(line)
    for ahead in range(1, _LINES_TO_LOOK_AHEAD):
        following = cursor.peek(ahead)
        if not following or following.startswith(("--- ", "diff ", "```", "~~~")):
            return
        if _CHANGED_LINE.match(following):
            raise stray(line)


def _prose_follows(cursor: Cursor) -> bool:
    """Outside a fence, a Markdown list after a diff looks like more removed lines."""
    is_list = not cursor.peek() and _LIST_ITEM_OR_RULE.fullmatch(cursor.peek(1))
    return bool(is_list) and not cursor.peek(2).startswith("+")


def _path(text: str, prefix: str = "") -> str | None:
    path = text.partition("\t")[0].strip().strip("`")
    if path.startswith('"'):  # git writes other than ASCII as octal escapes
        spelt = re.sub(rb"\\([0-3][0-7]{2})", lambda code: bytes([int(code[1], 8)]), path.strip('"').encode())
        path = spelt.decode(errors="replace")
    if not path:
        raise BadEdit("a `---` or `+++` line names no file")
    return None if path.removeprefix(prefix[:1]) in (NO_FILE, NO_FILE[1:]) else path.removeprefix(prefix)
