"""SEARCH/REPLACE blocks, as aider and Cline ask for them."""

import re

from swarm_tui.text.edits.cursor import Cursor
from swarm_tui.text.edits.hunks import BadEdit, FileEdit, Hunk

SEARCH = re.compile(r"(?:<{3,9}|-{5,9}) ?(?:SEARCH|ORIGINAL)>?\s*+")
REPLACE = re.compile(r"(?:>{3,9}|\+{5,9}) ?(?:REPLACE|UPDATED)\s*+")
_DIVIDER = re.compile(r"={5,9}\s*+")


def read_block(cursor: Cursor, path: str | None) -> FileEdit:
    if not path:
        raise BadEdit("a SEARCH/REPLACE block names no file; put its path on the line before the block")
    cursor.position += 1
    lines = []
    while not REPLACE.fullmatch(line := cursor.take()):
        if cursor.ended or SEARCH.fullmatch(line):
            raise BadEdit(f"a SEARCH block for {path} does not end with `>>>>>>> REPLACE`")
        lines.append(line)
    dividers = [number for number, line in enumerate(lines) if _DIVIDER.fullmatch(line)]
    if len(dividers) > 1:  # the others may underline a title
        dividers = [number for number in dividers if lines[number].strip() == "=" * 7]
    if len(dividers) != 1:
        raise BadEdit(f"a SEARCH block for {path} needs exactly one line `=======`; or write a unified diff")
    old, new = lines[: dividers[0]], lines[dividers[0] + 1 :]
    old = old if any(map(str.strip, old)) else []
    hunk = Hunk(lines=[*(f"-{line}" for line in old), *(f"+{line}" for line in new)])
    return FileEdit(path, path, [hunk], is_search=True)
