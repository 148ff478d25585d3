"""The rows of a file of questions, in whichever form it has: JSON lines, a JSON array, CSV or TSV."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from swarm_tui.kit import Refused, table_rows

FORM = '{"question": "…", "answer": "…"}'

_COLUMNS = ["question", "answer"]
_BLANK = re.compile(r"\s*")

Row = tuple[str, object]
"""Where it stands, for a message, and its fields by name."""


def rows_of(text: str, path: Path) -> Iterator[Row]:
    if path.suffix.lower() not in (".csv", ".tsv") and text.lstrip().startswith(("{", "[")):
        return _json_rows(text, path)
    return _table_rows(text, path) if text.strip() else iter(())


def _json_rows(text: str, path: Path) -> Iterator[Row]:
    """Any number of values, each on one line or on several."""
    decoder, position, line = json.JSONDecoder(), 0, 1
    while (start := _after_blanks(text, position)) < len(text):
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            problem = getattr(error, "msg", "it is nested too deep, or has too long a number")
            line = getattr(error, "lineno", line) if text[start] == "[" else line
            raise Refused(
                f"{path}, line {line}: it is not valid JSON ({problem}); "
                f"write one {FORM} on each line, or one array of them."
            ) from None
        if isinstance(value, dict) and len(value) == 1:  # as in {"questions": […]}
            value = next((inner for inner in value.values() if isinstance(inner, list)), value)
        if isinstance(value, list):
            yield from ((f"{path}, line {line}, item {number}", row) for number, row in enumerate(value, 1))
        else:
            yield f"{path}, line {line}", value
        line += text.count("\n", start, position)


def _after_blanks(text: str, position: int) -> int:
    return blank.end() if (blank := _BLANK.match(text, position)) else position


def _table_rows(text: str, path: Path) -> Iterator[Row]:
    rows = table_rows(text, path, lambda names: _COLUMNS if {*_COLUMNS} <= {*names} else [])
    if rows is None:
        raise Refused(
            f"{path}, line 1: it is not JSON, nor CSV with the columns question and answer; "
            f"add that header, or write one {FORM} on each line."
        )
    return rows
