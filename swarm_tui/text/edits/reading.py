"""Finds the edits in a reply, in any fence or in none. What looks like an edit is never passed over."""

import re
from collections.abc import Iterator
from contextlib import suppress

from swarm_tui.text.edits import envelope, search_replace, unified
from swarm_tui.text.edits.cursor import FENCE, Cursor
from swarm_tui.text.edits.hunks import BadEdit, FileEdit
from swarm_tui.text.markdown import fenced
from swarm_tui.text.plain import one_line

_PATH = r"(?:[\w.@+~-]{0,255}+/){0,40}+(?:[\w@+-]{0,255}+(?:\.[\w@+-]{1,99}+){1,9}+|[A-Z]\w{1,20}file)"
_NAMES_A_FILE = re.compile(
    rf"(?i:(?:[#>/*-]{{1,6}} |\d\. )?\*{{0,3}}(?:(?:file ?name|file|path):?\*{{0,3}} )?)"
    rf"\*{{0,3}}`?({_PATH})`?:?\*{{0,3}}:?"
)
_PATH_IN_PROSE = re.compile(rf"(?:`|\*\*|<path>|path=\"|title=\")({_PATH})[`*<\"]")
_PATH_ENDS_A_SENTENCE = re.compile(rf".{{0,200}} ({_PATH}):")
_MAY_BE_A_PATH = re.compile(r"\w[./]\w")
_PATH_IN_FENCE = re.compile(rf"(?:\w{{1,20}}[: ])?({_PATH})")
_ONE_WORD = re.compile(r"[\w./-]{1,255}")
_DIFF_LANGUAGES = ("diff", "patch", "udiff")
_OTHER_FORMAT = re.compile(r"\*{15}|\*{3} \w{1,20} (?i:file|to):.*|<(?:old_str|old_string|search)>.*")
_NO_HEADER = "a diff starts with `--- a/PATH` and `+++ b/PATH`, not with {!r}"


def read_edits(reply: str) -> list[FileEdit]:
    """In the order in which they are to be applied. One that is given twice counts once."""
    return list({repr(edit): edit for edit, _ in _edits(reply)}.values())


def with_edits_fenced(reply: str) -> str:
    """For showing a reply as Markdown, which would take the lines of an edit for list items."""
    lines = reply.split("\n")
    with suppress(BadEdit):
        for _, bare in reversed(list(_edits(reply))):
            if bare:
                lines[bare] = [fenced("\n".join(lines[bare]).rstrip("\n"), "diff")]
    return "\n".join(lines)


def _edits(reply: str) -> Iterator[tuple[FileEdit, slice | None]]:
    """Each edit, and its lines in the reply if they are in no fence."""
    cursor = Cursor(reply)
    named: str | None = None  # the file that the line before names
    searched: str | None = None  # that of the SEARCH block before, if no other was mentioned since
    in_bare_diff_block = False
    while not cursor.ended:
        cursor.align()
        line, start = cursor.peek(), cursor.position
        if edit := _edit_at(cursor, named, searched):
            _require_change(edit)
            yield edit, None if cursor.fence else slice(start, cursor.position)
            named, searched, in_bare_diff_block = None, edit.new if edit.is_search else None, False
            continue
        cursor.position += 1
        if fence := FENCE.fullmatch(line):
            info = fence[2].strip()
            closes = cursor.fence and fence[1].startswith(cursor.fence) and not info
            cursor.fence = "" if closes else cursor.fence or fence[1]
            in_bare_diff_block = info.lower().partition(" ")[0] in _DIFF_LANGUAGES
            named = _file_in(info, _PATH_IN_FENCE) or named
        elif (in_bare_diff_block and line[:1] in ("+", "-")) or unified.starts_hunk(line):
            raise BadEdit(_NO_HEADER.format(one_line(line, 60)))
        elif _OTHER_FORMAT.fullmatch(line) or search_replace.REPLACE.fullmatch(line):
            raise BadEdit(f"the edit at {one_line(line, 60)!r} is in no known format; write a unified diff")
        elif line.strip() and not line.startswith(("<diff>", "</")):
            named = _file_in(line.strip(), _NAMES_A_FILE) or _bare_name(line, cursor)
            searched = None if _MAY_BE_A_PATH.search(line) else searched


def _edit_at(cursor: Cursor, named: str | None, searched: str | None) -> FileEdit | None:
    line = cursor.peek()
    if search_replace.SEARCH.fullmatch(line):
        return search_replace.read_block(cursor, named or searched)
    if envelope.FILE_HEADER.fullmatch(line):
        return envelope.read_file_section(cursor)
    if unified.starts_diff(cursor):
        return unified.read_diff(cursor)
    if named and unified.starts_hunk(line):
        return FileEdit(named, named, unified.read_hunks(cursor))
    return None


def _file_in(line: str, whole_line: re.Pattern[str]) -> str | None:
    """The file that a line names, if it names exactly one."""
    if alone := whole_line.fullmatch(line) or _PATH_ENDS_A_SENTENCE.fullmatch(line):
        return alone[1]
    paths = set(_PATH_IN_PROSE.findall(line[:1000]))
    return paths.pop() if len(paths) == 1 else None


def _bare_name(line: str, cursor: Cursor) -> str | None:
    """A name with no extension, such as `bin/deploy`, counts only right above its block."""
    is_above_block = FENCE.fullmatch(cursor.peek()) or search_replace.SEARCH.fullmatch(cursor.peek())
    return line.strip() if is_above_block and _ONE_WORD.fullmatch(line.strip()) else None


def _require_change(edit: FileEdit) -> None:
    changed = any(hunk.changes_something for hunk in edit.hunks) or edit.executable is not None
    if edit.old == edit.new and not changed:
        raise BadEdit(f"the diff of {edit.new} changes nothing")
