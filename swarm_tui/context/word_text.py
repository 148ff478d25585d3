"""All that a reader of a Word document sees, as text.

python-docx's own paragraphs pass over tracked insertions, content controls, fields, text boxes, tables
within tables and notes, so this walks the elements that it has parsed.
"""

from collections.abc import Iterator
from typing import IO, Any

from docx import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn

_PARAGRAPH, _TABLE, _ROW, _CELL, _RUN = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:r"))
_TEXT_BOX, _DRAWING, _EQUATION_TEXT = map(qn, ("w:txbxContent", "wp:docPr", "m:t"))
_STYLE, _NUMBERING = (f"{qn('w:pPr')}/{qn(tag)}" for tag in ("w:pStyle", "w:numPr"))
_CHARACTERS = set(map(qn, ("w:t", "w:tab", "w:ptab", "w:br", "w:cr", "w:noBreakHyphen")))
_FOR_OLD_READERS = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNSEEN = {qn("w:del"), qn("w:moveFrom"), _FOR_OLD_READERS}
_NOTES = {"footnote": RELATIONSHIP_TYPE.FOOTNOTES, "endnote": RELATIONSHIP_TYPE.ENDNOTES}
_REFERENCES = {qn(f"w:{kind}Reference"): kind for kind in _NOTES}


def blocks_of(file: IO[bytes], figures: list[str]) -> Iterator[str]:
    """The names of the figures that it leaves out are added to `figures`."""
    document = Document(file)
    markers = {style.style_id: _marker(style.name) for style in document.styles}
    for block in _outermost(document.element.body, _PARAGRAPH, _TABLE):
        if block.tag == _TABLE:
            rows = (" | ".join(map(_flat, _outermost(row, _CELL))) for row in _outermost(block, _ROW))
            yield "\n".join(f"| {row} |" for row in rows)
        elif text := _text(block):
            style = block.find(_STYLE)
            marker = None if style is None else markers.get(style.get(qn("w:val")))
            yield (marker or ("" if block.find(_NUMBERING) is None else "- ")) + text
        for drawing in _outermost(block, _DRAWING):
            if not [*_outermost(drawing.getparent(), _TEXT_BOX)]:
                figures.append(name := drawing.get("descr") or drawing.get("name") or "a picture")
                yield f"[figure left out: {name}]"
    for kind, relation in _NOTES.items():
        for part in (each.target_part for each in document.part.rels.values() if each.reltype == relation):
            yield from (
                f"{_label(kind, note)} {text}" for note in parse_xml(part.blob) if (text := _flat(note))
            )


def _outermost(element: Any, *tags: str) -> Iterator[Any]:
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _outermost(child, *tags)


def _text(paragraph: Any) -> str:
    pieces: list[str] = []
    for run in _outermost(paragraph, _RUN, _EQUATION_TEXT):
        if run.tag == _RUN:  # its `text` gives the same, through an XPath query that takes far longer
            pieces += (str(child) for child in run if child.tag in _CHARACTERS)
        else:
            pieces.append(run.text or "")
        for inner in _outermost(run, _TEXT_BOX, *_REFERENCES):
            is_box = inner.tag == _TEXT_BOX
            pieces.append(
                f" [text box: {_flat(inner)}] " if is_box else _label(_REFERENCES[inner.tag], inner)
            )
    return "".join(pieces).strip()


def _flat(element: Any) -> str:
    return " ".join(word for each in _outermost(element, _PARAGRAPH) for word in _text(each).split())


def _label(kind: str, note: Any) -> str:
    return f"[{kind} {note.get(qn('w:id'))}]"


def _marker(style: str | None) -> str:
    kind, _, level = (style or "").partition(" ")
    if kind in ("Heading", "Title"):
        return f"{'#' * min(int(level) if level.isdecimal() else 1, 6)} "
    return "- " if kind == "List" else ""
