"""CSV and TSV as spreadsheets save them: any usual delimiter, titles above the header, and empty rows."""

import csv
import io
from collections.abc import Callable, Iterator
from pathlib import Path

from swarm_tui import limits
from swarm_tui.domain.errors import Refused

DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 20

Rows = Iterator[tuple[str, dict[str, str]]]
"""Where each row stands, for a message, and its cells by the column's name in lower case."""


def table_rows(text: str, path: Path, wanted: Callable[[list[str]], list[str]]) -> Rows | None:
    """None if it has no header. That is the first line among whose names `wanted` finds its columns."""
    lines = io.StringIO(text).readlines()
    for number, line in enumerate(lines[:_HEADER_WITHIN_LINES], 1):
        readings = ((_names(next(_reader([line[:10_000]], mark), [])), mark) for mark in DELIMITERS)
        for names, delimiter in sorted(readings, key=lambda reading: -len(reading[0])):
            if columns := wanted(names):
                if any(names.count(name) > 1 for name in columns):
                    raise Refused(f"{path}, line {number}: a column's name is there twice; rename one.")
                return _rows(lines, number, delimiter, names, path)
    return None


def _rows(lines: list[str], above: int, delimiter: str, names: list[str], path: Path) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), limits.QUESTION_BYTES))
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    where = f"{path}, line {above + 1}"
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(names) :]):
                raise Refused(
                    f"{where}: it has more cells than the header; quote text that holds {delimiter!r}."
                )
            if any(map(str.strip, cells)) and _names(cells) != names:
                yield where, dict(zip(names, cells, strict=False))
            where = f"{path}, line {above + reader.line_num + 1}"
    except csv.Error as error:
        raise Refused(f"{where}: it is not valid CSV ({error}); check its quotation marks.") from None


def _reader(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _names(cells: list[str]) -> list[str]:
    return [" ".join(cell.lower().split()) for cell in cells]
