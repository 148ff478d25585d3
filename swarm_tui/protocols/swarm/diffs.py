"""Unified diffs as models write them. Counts are ignored, and line numbers are only hints."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from swarm_tui.kit import code_blocks, mask_well_known, one_line

NO_FILE = "/dev/null"
NO_NEWLINE = "\\ No newline at end of file"
_MOST_PLACES = 200
_HUNK = re.compile(r"@@(?: -(\d{1,9}))?")
_GIT_HEADERS = ("diff ", "index ", "new file mode", "deleted file mode", "similarity index", "rename ")


class BadDiff(ValueError):
    """The message goes to the fixer."""


@dataclass
class Hunk:
    hint: int | None
    """The line at which the model says that it starts."""
    lines: list[str] = field(default_factory=list)

    def side(self, sign: str) -> list[str]:
        return [line[1:] for line in self.lines if line[:1] in ("", " ", sign)]

    @property
    def ends_without_newline(self) -> bool:
        return len(self.lines) > 1 and self.lines[-1].startswith("\\") and not self.lines[-2].startswith("-")


@dataclass
class FileDiff:
    old: str | None
    new: str | None
    hunks: list[Hunk] = field(default_factory=list)


def diffs_in(reply: str) -> list[FileDiff]:
    blocks = (
        text
        for language, text in code_blocks(reply)
        if language.split()[:1] in (["diff"], ["patch"])
        or (not language and text.startswith(("--- ", "diff --git")))
    )
    return [diff for block in blocks for diff in parse(block)]


def parse(block: str) -> list[FileDiff]:
    files: list[FileDiff] = []
    lines, position, hunk = block.split("\n"), 0, None
    while position < len(lines):
        line, following = lines[position], "".join(lines[position + 1 : position + 2])
        position += 1
        if line.startswith("--- ") and following.startswith("+++ "):
            files.append(FileDiff(_path(line, "a/"), _path(following, "b/")))
            position, hunk = position + 1, None
        elif line.startswith(_GIT_HEADERS) or (not hunk and not line.strip()):
            hunk = None
        elif not files:
            raise BadDiff(
                f"a diff starts with `--- a/PATH` and `+++ b/PATH`, not with {one_line(line, 60)!r}"
            )
        elif header := _HUNK.match(line):
            files[-1].hunks.append(hunk := Hunk(int(header[1]) if header[1] else None))
        elif hunk and line[:1] in ("", " ", "+", "-", "\\"):
            hunk.lines.append(line)
        else:
            raise BadDiff(f"{one_line(line, 60)!r} is in no hunk, or does not start with a space, + or -")
    for diff in files:
        for each in diff.hunks:
            while each.lines and not each.lines[-1]:
                each.lines.pop()
        if diff.new == diff.old and not any(
            line[:1] in ("+", "-") for each in diff.hunks for line in each.lines
        ):
            raise BadDiff(f"the diff of {diff.new} changes nothing")
    if not files:
        raise BadDiff("a diff block has no `--- a/PATH` and `+++ b/PATH` lines")
    return files


def apply(diff: FileDiff, text: str) -> str:
    """Each hunk goes where its old lines really are. The file keeps its own line endings."""
    lines, newline = _lines(text), "\r\n" if "\r\n" in text else "\n"
    bare, places = [*map(_bare, lines)], dict[str, list[int]]()
    for number, line in enumerate(bare):
        places.setdefault(line, []).append(number)
    placed = sorted(
        ((_locate(hunk, bare, places, diff.old), hunk) for hunk in diff.hunks), key=lambda each: each[0]
    )
    result: list[str] = []
    position = 0
    for start, hunk in placed:
        for line in (line for line in hunk.lines if not line.startswith("\\")):
            if line[:1] in ("+", "-"):
                if start < position:
                    raise BadDiff(f"two hunks of {diff.old} overlap near line {start + 1}")
                result += lines[position:start]
                result += [line[1:] + newline] if line[0] == "+" else []
                position = start + (line[0] == "-")
            start += line[:1] != "+"
    result += lines[position:]
    whole = "".join(line if line.endswith("\n") else line + newline for line in result[:-1]) + "".join(
        result[-1:]
    )
    at_end = placed and placed[-1][1].ends_without_newline and position >= len(lines)
    return whole.removesuffix(newline) if at_end else whole


def render(path: str, before: str | None, after: str | None, mode: str = "100644") -> str:
    """The change as git would print it. None stands for no file."""
    if before == after:
        return ""
    old, new = (_quoted(f"{side}/{path}") for side in "ab")
    header = [f"diff --git {old} {new}\n"]
    if before is None or after is None:
        header.append(f"{'new' if before is None else 'deleted'} file mode {mode}\n")
    names = (NO_FILE if before is None else old, NO_FILE if after is None else new)
    for around in (3, 2, 1):  # fewer unchanged lines, where one of them would bring a key along
        body = list(difflib.unified_diff(_lines(before or ""), _lines(after or ""), *names, n=around))
        if not mask_well_known("".join(line for line in body if line.startswith(" ")))[1]:
            break
    return "".join([*header, *(line if line.endswith("\n") else f"{line}\n{NO_NEWLINE}\n" for line in body)])


def recounted(diff: FileDiff) -> str:
    """With true counts in its hunk headers. For when there is no folder to check it against."""
    lines = [
        f"--- {f'a/{diff.old}' if diff.old else NO_FILE}",
        f"+++ {f'b/{diff.new}' if diff.new else NO_FILE}",
    ]
    shift = 0
    for hunk in diff.hunks:
        old, new = len(hunk.side("-")), len(hunk.side("+"))
        start = (hunk.hint or 1) if old else (hunk.hint or 0) * bool(diff.old)
        lines.append(f"@@ -{start},{old} +{start + shift + (not old) - (not new)},{new} @@")
        lines += [line or " " for line in hunk.lines]
        shift += new - old
    return "\n".join(lines) + "\n"


def _locate(hunk: Hunk, bare: list[str], places: Mapping[str, list[int]], name: str | None) -> int:
    wanted = [_bare(line) for line in hunk.side("-")]
    if not wanted:
        if bare and (hunk.hint is None or hunk.hint > len(bare)):
            raise BadDiff(f"a hunk of {name} has no unchanged lines to say where it goes")
        return min(hunk.hint or 0, len(bare))
    if hunk.hint and bare[hunk.hint - 1 : hunk.hint - 1 + len(wanted)] == wanted:
        return hunk.hint - 1
    offset, rarest = min(enumerate(wanted), key=lambda each: len(places.get(each[1], ())))
    if rarest not in places:
        raise BadDiff(f"a hunk does not apply to {name}: it has no line {rarest[:80]!r}")
    ambiguous = BadDiff(f"a hunk fits {name} in several places; give more unchanged lines around it")
    if len(places[rarest]) > _MOST_PLACES:
        raise ambiguous
    candidates = (place - offset for place in places[rarest] if place >= offset)
    starts = [start for start in candidates if bare[start : start + len(wanted)] == wanted]
    if not starts:
        raise BadDiff(f"a hunk does not apply to {name}: the lines from {wanted[0][:80]!r} on differ")
    nearest = sorted((abs(start + 1 - hunk.hint) if hunk.hint else 0, start) for start in starts)
    if len(nearest) > 1 and nearest[0][0] == nearest[1][0]:
        raise ambiguous
    return nearest[0][1]


def _bare(line: str) -> str:
    return line.rstrip().removeprefix("\ufeff")


def _path(line: str, prefix: str) -> str | None:
    path = line[4:].partition("\t")[0].strip().strip('"')
    if not path:
        raise BadDiff(f"{line!r} names no file")
    return None if path.removeprefix(prefix[0]) == NO_FILE else path.removeprefix(prefix)


def _lines(text: str) -> list[str]:
    """Unlike `splitlines`, and like git, only a newline ends a line."""
    return re.findall(r"[^\n]*+\n|[^\n]++", text)


def _quoted(path: str) -> str:
    return f'"{path}"' if " " in path else path
