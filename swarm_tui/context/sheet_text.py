"""The sheets of an Excel workbook, as tables."""

import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from typing import IO, Any

from openpyxl import load_workbook

_ROWS_A_BLOCK = 1000  # the limit on text is checked between blocks


def blocks_of(file: IO[bytes], figures: list[str]) -> Iterator[str]:
    """A cell gives its value. A formula that was never calculated has none, and gives its text."""
    parts = zipfile.ZipFile(file).namelist()
    if drawn := sum(name.startswith(("xl/media/", "xl/charts/chart")) for name in parts):
        figures.append(f"{drawn} charts or pictures" if drawn > 1 else "a chart or picture")
    values, formulas = (load_workbook(file, read_only=True, data_only=each) for each in (True, False))
    for sheet, written in zip(values.worksheets, formulas.worksheets, strict=True):
        sheet.reset_dimensions()  # the size that a file states is often wrong
        written.reset_dimensions()
        lines = [f"[sheet {sheet.title}{'' if sheet.sheet_state == 'visible' else ', hidden'}]"]
        for row, written_row in zip(sheet.iter_rows(), written.iter_rows(values_only=True), strict=True):
            if line := " | ".join(map(_shown, row, written_row)).rstrip(" |"):
                lines.append(f"| {line} |")
            if len(lines) >= _ROWS_A_BLOCK:
                yield "\n".join(lines)
                lines = []
        if len(lines) > 1 or (lines and lines[0].startswith("|")):
            yield "\n".join(lines)


def _shown(cell: Any, written: object) -> str:
    value = getattr(written, "text", written) if cell.value is None else cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value * 100:.12g}%" if "%" in (cell.number_format or "") else f"{value:.15g}"
    return "" if value is None else " ".join(str(value).split()).replace("|", "¦")
