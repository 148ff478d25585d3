"""Foreign Markdown as lines for the screen. HTML stays text, and a link is only its words and address."""

from collections.abc import Iterator
from functools import cache
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich import markdown
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.syntax import Syntax
from rich.text import Text
from rich.theme import Theme
from textual.strip import Strip

from swarm_tui.domain.plain import plain
from swarm_tui.ui.look.themes import Colours

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.disable(["image", "reference"])  # both would hide some of what was written
_LONGEST_STYLED_BLOCK = 20_000


@cache
def console_for(colours: Colours) -> Console:
    styles = {
        **{f"h{level}": f"bold {colours.accent}" for level in (2, 3)},
        **{f"h{level}": "bold" for level in (4, 5, 6)},
        **dict.fromkeys(("item.bullet", "item.number", "link_url", "block_quote"), colours.faded),
        **dict.fromkeys(("hr", "table.border"), colours.border),
        "h1": f"bold underline {colours.accent}",
        "code": f"{colours.warning}",
        "link": "underline",
        "list": "none",
        "table.header": "bold",
    }
    theme = Theme({f"markdown.{name}": style for name, style in styles.items()})
    return Console(theme=theme, markup=False, emoji=False, highlight=False, color_system="truecolor")


def typeset(renderable: RenderableType, width: int, colours: Colours) -> list[Strip]:
    console = console_for(colours)
    options = console.options.update(width=max(width, 4), height=None)
    options.encoding = "utf-8"  # a filter makes ASCII of it where that is needed
    return [Strip(line) for line in console.render_lines(renderable, options, pad=False)]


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
    """Typesets a text that grows. Blocks that can no longer change are kept, so only its end costs time."""

    def __init__(self, width: int, colours: Colours) -> None:
        self._width, self._colours = width, colours
        self._settled_text = ""
        self._settled: list[Strip] = []
        self._open: dict[str, list[Strip]] = {}

    def of(self, text: str) -> list[Strip]:
        if not text.startswith(self._settled_text):
            self._settled_text, self._settled = "", []
        blocks = list(_blocks(text[len(self._settled_text) :]))
        drawn = {source: self._open.get(source) or self._draw(source, tokens) for source, tokens in blocks}
        # Half a line can look like a new block and then turn out to go on with the one before.
        for source, _ in blocks[:-2]:
            self._settled_text += source
            self._settled += drawn[source]
        self._open = {source: drawn[source] for source, _ in blocks[-2:]}
        return [*self._settled, *(line for source, _ in blocks[-2:] for line in drawn[source])][:-1]

    def _draw(self, source: str, tokens: list[Token]) -> list[Strip]:
        too_long = len(source) > _LONGEST_STYLED_BLOCK and tokens[0].type != "fence"
        block = Text(source) if too_long else _Block(tokens, self._colours.code)
        lines = typeset(block, self._width, self._colours)
        filled = [index for index, line in enumerate(lines) if line.text.strip()]
        return [*lines[filled[0] : filled[-1] + 1], Strip([])] if filled else []


def _blocks(text: str) -> Iterator[tuple[str, list[Token]]]:
    """Each top-level block, with its share of the text."""
    tokens, lines = _PARSER.parse(text), text.split("\n")
    for token in tokens:
        if token.type == "fence" and not token.info and "\n@@ " in f"\n{token.content}":
            token.info = "diff"
        for child in token.children or ():
            child.content = plain(child.content)  # an address's %1B has just been decoded
            child.type = "hardbreak" if child.type == "softbreak" else child.type
    starts = [(index, token.map[0]) for index, token in enumerate(tokens) if token.level == 0 and token.map]
    first = line = 0
    for next_first, next_line in starts[1:]:
        yield "\n".join(lines[line:next_line]) + "\n", tokens[first:next_first]
        first, line = next_first, next_line
    if tokens:
        yield "\n".join(lines[line:]), tokens[first:]
