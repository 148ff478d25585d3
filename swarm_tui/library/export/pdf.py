"""PDF by Typst. The text reaches a fixed template as JSON, so none of it is ever read as Typst."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from importlib.resources import files
from tempfile import TemporaryDirectory
from typing import Any

import typst

from swarm_tui.domain.state import State
from swarm_tui.library.export import Warn
from swarm_tui.library.export import blocks as shape
from swarm_tui.library.export.blocks import Block, Spans, column_shares, runs_right_to_left
from swarm_tui.library.export.charts import svg
from swarm_tui.library.export.document import document

_NO_FONT = "could not be displayed"


def render(state: State, warn: Warn) -> bytes:
    whole = document(state)
    data = json.dumps({"title": whole.title, "byline": whole.byline, "blocks": _blocks(whole.blocks)})
    template = files(__package__).joinpath("pdf.typ").read_bytes()
    with TemporaryDirectory() as empty:
        options: dict[str, Any] = {"root": empty, "sys_inputs": {"run": data}, "font_paths": typst.Fonts()}
        try:
            # The standard for archives allows no missing glyph, which is how we learn of one.
            return bytes(typst.compile(template, format="pdf", pdf_standards="a-2b", **options))
        except typst.TypstError as error:
            if _NO_FONT in str(error):
                warn(
                    "No installed font has some of this run's characters, so the PDF shows boxes for them; "
                    "install the Noto fonts for their script, or export to html or docx."
                )
            return bytes(typst.compile(template, format="pdf", **options))


def picture(chart: shape.Chart | shape.Lanes) -> bytes:
    """As a PNG, for formats that cannot hold an SVG."""
    page = b"#set page(width: 16cm, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg), width: 100%)"
    return typst.compile(page, format="png", ppi=200, sys_inputs={"svg": svg(chart)})


def _blocks(blocks: Iterable[Block]) -> list[dict[str, Any]]:
    return [_block(block) for block in blocks]


def _block(block: Block) -> dict[str, Any]:
    match block:
        case shape.Heading():
            return {"kind": "heading", "level": block.level - 1, **_text(block.spans)}
        case shape.Paragraph():
            return {"kind": "paragraph", **_text(block.spans)}
        case shape.Code():
            return {"kind": "code", "text": block.text, "language": block.language}
        case shape.Listing():
            return {"kind": "list", "first": block.first_number, "items": [*map(_blocks, block.items)]}
        case shape.Quote():
            return {"kind": "quote", "blocks": _blocks(block.blocks)}
        case shape.Table():
            rows = [[*map(_text, row)] for row in block.rows]
            return {"kind": "table", "shares": column_shares(block), "rows": rows}
        case shape.Rule():
            return {"kind": "rule"}
        case shape.Fold():
            return {"kind": "group", "blocks": _blocks([block.heading, *block.blocks])}
        case shape.Chart() | shape.Lanes():
            return {"kind": "chart", "svg": svg(block), "title": block.title}


def _text(spans: Spans) -> dict[str, Any]:
    return {"spans": [*map(asdict, spans)], "rtl": runs_right_to_left(spans)}
