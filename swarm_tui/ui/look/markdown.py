"""Renders untrusted Markdown as screen lines. HTML is shown as text, and a link as its text and address."""

import time
from itertools import pairwise
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich import markdown
from rich.console import Console, ConsoleOptions, RenderResult
from rich.syntax import Syntax
from rich.text import Text

from swarm_tui.text.plain import plain
from swarm_tui.ui.look.themes import Colours
from swarm_tui.ui.look.typesetting import StyledLine, typeset

_LONGEST_STYLED_BLOCK, _DEEPEST_STYLED_LEVEL, _STEP = 20_000, 11, 400


def _parser(*without: str) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    return parser.disable(["image", "reference", *without])  # both would hide some of what was written


_PARSER, _SPLITTER = _parser(), _parser("inline")


class _Heading(markdown.Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Code(markdown.CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Syntax(str(self.text).rstrip(), self.lexer_name, theme=self.theme, word_wrap=True)


class _Table(markdown.TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in getattr(table, "columns", ()):
                column.overflow = "fold"
            yield table


class _Block(markdown.Markdown):
    elements: ClassVar[dict[str, type[markdown.MarkdownElement]]] = {
        **markdown.Markdown.elements,
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
        "table_open": _Table,
    }

    def __init__(self, tokens: list[Token], code_theme: str) -> None:
        # Rich's own constructor would build a parser each time, and one that drops HTML.
        self.parsed, self.code_theme, self.style, self.hyperlinks = tokens, code_theme, "none", False
        self.justify = self.inline_code_lexer = None
        self.inline_code_theme = code_theme


class MarkdownLines:
    """Renders a growing text. Finished blocks are cached, so only the end is rendered again."""

    def __init__(self, width: int, colours: Colours) -> None:
        self._width, self._colours = width, colours
        self._settled_text = ""
        self.settled: list[StyledLine] = []
        self._reach = 0
        self._open: dict[str, list[StyledLine]] = {}

    def typeset_ahead(self, text: str, deadline: float) -> bool:
        """Render until the thread's CPU time passes `deadline`.

        Returns True once `of` has little left to do.
        """
        self._reset_if_changed(text)
        # The step doubles within a long block, so that its start is not parsed too many times.
        while (end := self._reach + max(_STEP, self._reach - len(self._settled_text))) < len(text):
            if time.thread_time() > deadline:
                return False
            self._settle(text[:end])
        return True

    def of(self, text: str) -> list[StyledLine]:
        self._reset_if_changed(text)
        open_blocks = self._settle(text)
        self._open = {source: self._draw(source) for source in open_blocks}
        return [*self.settled, *(line for source in open_blocks for line in self._open[source])][:-1]

    def _reset_if_changed(self, text: str) -> None:
        if not text.startswith(self._settled_text):
            self._settled_text, self.settled, self._reach = "", [], 0

    def _settle(self, text: str) -> list[str]:
        """Cache all blocks but the last two, and return those.

        A partial line can look like a new block, then join the previous one.
        """
        blocks, self._reach = _blocks(text[len(self._settled_text) :]), len(text)
        for source in blocks[:-2]:
            self._settled_text += source
            self.settled += self._draw(source)
        return blocks[-2:]

    def _draw(self, source: str) -> list[StyledLine]:
        if source in self._open:
            return self._open[source]
        too_long = len(source) > _LONGEST_STYLED_BLOCK and not source.lstrip().startswith(("```", "~~~"))
        tokens = [] if too_long else _tokens(source)
        # The parser drops what is nested very deep, and a narrow page has no room for it anyway.
        too_deep = any(token.level > _DEEPEST_STYLED_LEVEL for token in tokens)
        block = Text(source) if too_long or too_deep else _Block(tokens, self._colours.code)
        lines = typeset(block, self._width, self._colours)
        filled = [index for index, line in enumerate(lines) if line.text.strip()]
        return [*lines[filled[0] : filled[-1] + 1], StyledLine()] if filled else []


def _blocks(text: str) -> list[str]:
    """The text, cut where each top-level block starts."""
    starts = [token.map[0] for token in _SPLITTER.parse(text) if token.level == 0 and token.map]
    lines = text.split("\n")
    cuts = [0, *starts[1:]]
    whole = ["\n".join(lines[first:end]) + "\n" for first, end in pairwise(cuts)]
    return [*whole, "\n".join(lines[cuts[-1] :])] if starts else []


def _tokens(block: str) -> list[Token]:
    tokens = _PARSER.parse(block)
    for token in tokens:
        if token.type == "fence" and not token.info and "\n@@ " in f"\n{token.content}":
            token.info = "diff"
        for child in token.children or ():
            child.content = plain(child.content)  # an address's %1B has just been decoded
            child.type = "hardbreak" if child.type == "softbreak" else child.type
    return tokens
