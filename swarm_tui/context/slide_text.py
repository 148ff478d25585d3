"""The slides of a PowerPoint file, with their tables and the speaker's notes."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

from pptx import Presentation
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

_FIGURE = "[figure left out]"


def blocks_of(file: IO[bytes], figures: list[str]) -> Iterator[str]:
    for number, slide in enumerate(Presentation(file).slides, 1):
        lines = list(_lines(slide.shapes))
        if count := lines.count(_FIGURE):
            figures.append(f"{count} on slide {number}")
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            lines.append(f"[notes] {notes.text}")
        yield "\n".join([f"[slide {number}]", *lines]).replace("\v", "\n")


def _lines(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _lines(shape.shapes)
        elif isinstance(shape, GraphicFrame) and shape.has_table:
            for row in shape.table.rows:
                yield f"| {' | '.join(' '.join(cell.text.split()) for cell in row.cells)} |"
        elif isinstance(shape, Picture | GraphicFrame):
            yield _FIGURE
        elif shape.has_text_frame and shape.text_frame.text.strip():
            yield shape.text_frame.text
