"""Which definitions a diff changes. It goes by indentation and common shapes, so it needs no parser."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from posixpath import splitext

from swarm_tui.protocols.review.diffs import Row

_NAME = r"([^\W\d]\w*+)"
_KEYWORDS = (
    "def|defp|defn|defun|defmacro|defmodule|define|class|function|func|fn|fun|sub|proc|procedure|method|"
    "subroutine|struct|enum|trait|interface|protocol|type|module|object|record|macro|message|rpc|table|view"
)
_BY_KEYWORD = re.compile(
    rf"[\s(#]*+(?:[\w@()]++ ){{0,4}}?(?:{_KEYWORDS})\*? ++(?:\([^()]*+\) *+|<[^<>]*+> *+)?"
    rf"\(?(?:\w++(?:<[^<>]*+>)?[.:]++)*+{_NAME}(?! [ *]*+\w++\()",
    re.IGNORECASE,
)
_ASSIGNMENT = re.compile(
    rf"(\s*+)(?:[\w<>\[\]]++ ++\*?){{0,5}}(?:\w++\.)*+\$?{_NAME}(?:\[\])? *+"
    r"(?::[^=]*+)?(?:=(?![=>])|<-|:(?!:))(.*)"
)
_HOLDS_A_FUNCTION = re.compile(r"\s*+(?:async\b|function\b|lambda\b|.*=>)")
_SIGNATURE = re.compile(rf"\s*+((?:[\w<>\[\],.?:*&]++ ++)*+)[*&]*+(?:\w++::)*+{_NAME} *+(?:<[^<>]*+>)?\(")
_MODIFIERS = "const|var|val|let|local|export|static|final|pub|public|private|readonly|declare|my|our"
_EQUATION = re.compile(
    rf"(?:let (?:rec )?+(?!mut ))?(?!(?:{_MODIFIERS}) ){_NAME} [\w ()]*+(?:::|=(?!=))[^;]*+$"
)
_STATEMENT = re.compile(
    r"\W*+(?:if|else|elif|elsif|for|foreach|while|do|switch|match|case|when|catch|except|try|with|return|"
    r"throw|raise|new|await|yield|assert|import|from|use|using|package|print|echo|go|defer)\b"
)
_COMMENT = re.compile(r"\s*+(?:#(?! ?define)|//|/?\*|--|;|[\"'])")
_REMARK = re.compile(r"\s*+(?:#\W|//|/\*)")
_TOO_COMMON = {
    "main",
    "init",
    "self",
    "this",
    "new",
    "constructor",
    "function",
    "default",
    "exports",
    "index",
}
_PROSE = {".md", ".rst", ".txt", ".adoc", ".html", ".json", ".ipynb", ".csv", ".svg", ".po"}
_LONGEST_LINE = 300


def is_code(path: str) -> bool:
    return splitext(path)[1].lower() not in _PROSE


def changed_names(rows: Sequence[Row], file_lines: Callable[[], Sequence[str]]) -> dict[str, int]:
    """Each name with its distance: 0 for a changed definition, 1 for the class around it, and so on."""
    names: dict[str, int] = {}
    last: tuple[int, int] | None = None
    for index, row in enumerate(rows):
        if row.mark == " " or not row.text.strip() or _REMARK.match(row.text):
            continue
        indent = _indent(row.text)
        if last and last[0] == index - 1 and last[1] <= indent:  # what encloses it has been seen
            found = [name] if (name := defined_in(row.text)) else []
        else:
            found = [*_enclosing(row.text, _lines_above(rows, index, file_lines))]
        last = index, indent
        for distance, name in enumerate(found):
            names[name] = min(distance, names.get(name, distance))
    return names


def defined_in(line: str) -> str | None:
    line = line[:_LONGEST_LINE].rstrip()
    if _COMMENT.match(line) or _STATEMENT.match(line):
        return None
    name = None
    if match := _BY_KEYWORD.match(line) or _EQUATION.match(line):
        name = match[1]
    elif match := _ASSIGNMENT.match(line):
        is_local = match[1] and not match[2].isupper() and not _HOLDS_A_FUNCTION.match(match[3])
        name = None if is_local else match[2]
    elif (match := _SIGNATURE.match(line)) and not line.endswith(";"):
        opens_a_body = line.endswith("{") and not re.search(r"=>|\bfunction\b|[\"']", line)
        name = match[2] if match[1] or opens_a_body else None
    return name if name and len(name) > 1 and name not in _TOO_COMMON and not name.endswith("__") else None


def _enclosing(line: str, above: Iterator[str]) -> Iterator[str]:
    indent = _indent(line) + 1
    for each in chain([line], above):
        # A lone brace, or the end of a long signature, stands at the depth of the line that has the name.
        if each.strip() and _indent(each) < indent and not _COMMENT.match(each):
            if each.lstrip().startswith(("{", ")", "}", "]")):
                continue
            if name := defined_in(each):
                yield name
            if not (indent := _indent(each)):
                return


def _lines_above(rows: Sequence[Row], index: int, file_lines: Callable[[], Sequence[str]]) -> Iterator[str]:
    """Upwards through the hunk, and then through the file."""
    number = None
    for place in range(index, -1, -1):
        row = rows[place]
        if not row.removed and number and row.number != number - 1:
            break
        number = number if row.removed else row.number
        if place < index:
            yield row.text
    if number and number > 1:
        yield from reversed(file_lines()[: number - 1])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
