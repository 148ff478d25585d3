"""--signals: the user's items, from a Markdown list, plain lines or a column of a table."""

import os
import re
from pathlib import Path

from swarm_tui.kit import Check, Places, Prepared, Refused, Setup, one_line, paragraphs, table_rows
from swarm_tui.kit.markdown import scan
from swarm_tui.protocols.board.options import BoardOptions

MOST_ITEMS = 200

_MOST_BYTES = 1024 * 1024
_TEXT_COLUMNS = "signal item title summary text content description note incident idea task issue"
_LIST_ITEM = re.compile(r"(\s*)(?:[-*+•]|\d{1,4}[.)])\s++(?:\[[ xX]\]\s++)?(.*)")
_RULE = re.compile(r"\s*(?:[-*_=]\s*){3,}")
_HEADING = re.compile(r"\s{0,3}#{1,6}\s")


def preflight(setup: Setup, options: BoardOptions, places: Places) -> Prepared:
    if not options.signals:
        return Prepared()
    path = Path(os.path.expanduser(options.signals))
    text = places.masked(places.read_text(path, _MOST_BYTES))
    is_table = options.column or path.suffix.lower() in (".csv", ".tsv")
    found, source = _column(text, path, options.column) if is_table else _lines(text)
    items = list(dict.fromkeys(filter(None, map(one_line, found))))
    if not items:
        raise Refused(f"{path} holds no item; write one on each line.")
    if len(items) > MOST_ITEMS:
        raise Refused(f"{path} holds {len(items)} items, over the limit of {MOST_ITEMS}; split it.")
    checks = (Check(text=f"Signals: {len(items)} from {path}, read as {source}", in_form=True),)
    return Prepared(checks, material=[*items])


def items_of(setup: Setup) -> list[str]:
    return [*map(str, setup.material)] if isinstance(setup.material, list) else []


def task_with_items(setup: Setup) -> str:
    """For a call that does not see the board."""
    return paragraphs(setup.question, "\n".join(f"- {item}" for item in items_of(setup)))


def _lines(text: str) -> tuple[list[str], str]:
    """What is indented under a list's item belongs to it. Headings and the prose around it do not."""
    lines = [(line.expandtabs(4), in_code) for line, in_code in scan(text) if not _RULE.fullmatch(line)]
    marks = [None if in_code else _LIST_ITEM.fullmatch(line) for line, in_code in lines]
    if not any(marks):
        return [line for line, _ in lines if not _HEADING.match(line)], "plain lines"
    margin = min(len(mark[1]) for mark in marks if mark)
    items: list[str] = []
    is_open = after_gap = False
    for (line, in_code), mark in zip(lines, marks, strict=True):
        if mark and len(mark[1]) < margin + 2:
            items.append(mark[2])
            is_open = True
        elif line.strip():
            is_open &= in_code or line[: margin + 1].isspace() or not (after_gap or _HEADING.match(line))
            if is_open:
                items[-1] += f" {line.strip()}"
        after_gap = not line.strip()
    return items, "a list"


def _column(text: str, path: Path, column: str | None) -> tuple[list[str], str]:
    given = [" ".join(column.lower().split())] if column else _TEXT_COLUMNS.split()

    def wanted(names: list[str]) -> list[str]:
        return [name for word in given for name in (word, f"{word}s") if name in names][:1]

    if (rows := table_rows(text, path, wanted)) is not None:
        cells = [row for _, row in rows]
        name = next(iter(wanted([name for row in cells for name in row])), "")
        return [row.get(name, "") for row in cells], f"the column {name!r}"
    first = one_line(text.strip().partition("\n")[0], 120)
    if column:
        raise Refused(f"{path} has no column {column!r}; its first line is: {first}")
    raise Refused(
        f"It is not clear which column of {path} holds the items; name it with --column, or without a header "
        f"save the items as plain lines. Its first line is: {first}"
    )
