"""Markdown that is written anew from blocks, so that no viewer finds a tag, a link or an image in it."""

import re
from collections.abc import Iterable

from swarm_tui.domain.state import State
from swarm_tui.library.export import Warn
from swarm_tui.library.export import blocks as shape
from swarm_tui.library.export.blocks import Block, Document, Span, Spans, words
from swarm_tui.library.export.document import document

_ACTIVE = re.compile(r"[\\`*~]|(?<![^\W_])_|_(?![^\W_])|(?<=!)\[|(?<=\])[(:]|&(?=#?\w+;)")
_TAG = re.compile(r"<(?=\S|$)")
_STARTS_BLOCK = re.compile(r"^ *+(\d{1,9}(?=[.)](?: |$))|(?=[#>=|+-]))", re.MULTILINE)


def render(state: State, warn: Warn) -> bytes:
    return markdown(document(state)).encode()


def markdown(whole: Document) -> str:
    return (
        _blocks([shape.Heading(1, words(whole.title)), shape.Paragraph(words(whole.byline)), *whole.blocks])
        + "\n"
    )


def _blocks(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case shape.Heading():
            return f"{'#' * block.level} {_spans(block.spans, ' ')}"
        case shape.Paragraph():
            return _STARTS_BLOCK.sub(r"\1\\", _spans(block.spans, "  \n"))
        case shape.Code():
            fence = _fence(block.text, 3)
            return f"{fence}{block.language}\n{block.text}\n{fence}"
        case shape.Listing():
            first = block.first_number
            return "\n".join(
                _hanging("- " if first is None else f"{number}. ", _blocks(item))
                for number, item in enumerate(block.items, first or 0)
            )
        case shape.Quote():
            return "\n".join(f"> {line}".rstrip() for line in _blocks(block.blocks).split("\n"))
        case shape.Table():
            head, *rows = ([_spans(cell, " ").replace("|", r"\|") for cell in row] for row in block.rows)
            return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))
        case shape.Rule():
            return "___"
        case shape.Fold():
            return _blocks([block.heading, *block.blocks])
        case shape.Chart():
            values = (
                [name, *("" if x is None else f"{x:.2f}" for x in line)] for name, line in block.lines.items()
            )
            table = shape.Table([[*map(words, row)] for row in (["", *block.steps], *values)])
            return _blocks([shape.Paragraph(words(f"{block.title}:")), table])
        case shape.Lanes():
            return _block(
                shape.Paragraph(words(f"{block.title}. The same number stands for the same words."))
            )


def _hanging(marker: str, text: str) -> str:
    first, *rest = text.split("\n")
    return "\n".join([marker + first, *(" " * len(marker) + line if line else "" for line in rest)])


def _spans(spans: Spans, newline: str) -> str:
    return newline.join(filter(None, map(str.strip, "".join(map(_span, spans)).split("\n"))))


def _span(span: Span) -> str:
    if not (core := span.text.strip()):
        return span.text
    before, _, after = span.text.partition(core)
    if span.code:
        fence, padding = _fence(core, 1), " " * ("`" in core)
        core = f"{fence}{padding}{core}{padding}{fence}"
    else:
        core = _TAG.sub("&lt;", _ACTIVE.sub(r"\\\g<0>", core))
    marks = "~~" * span.struck + "**" * span.bold + "*" * span.italic
    return f"{before}{marks}{core}{marks[::-1]}{after}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
