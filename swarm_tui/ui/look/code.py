"""Highlights and wraps a listing. Rich's Syntax gives the same picture, at three times the cost."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

from pygments.lexers import get_lexer_by_name  # type: ignore[import-untyped,unused-ignore]
from pygments.util import ClassNotFound  # type: ignore[import-untyped,unused-ignore]
from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.syntax import Syntax

_theme = cache(Syntax.get_theme)  # a theme keeps the styles that it has worked out


def listing(code: str, language: str, theme_name: str, width: int) -> Iterator[Segment]:
    theme = _theme(theme_name)
    tokens = _lexer(language).get_tokens(code)
    segments = Segment.simplify(Segment(text, theme.get_style_for_token(kind)) for kind, text in tokens)
    for line in Segment.split_lines(segments):
        widths = _wrapped_widths("".join(segment.text for segment in line), width)
        for piece in Segment.divide(line, accumulate(widths)) if len(widths) > 1 else [line]:
            yield from Segment.adjust_line_length(piece, width, theme.get_background_style())
            yield Segment.line()


@lru_cache(maxsize=32)
def _lexer(language: str) -> Any:
    try:
        return get_lexer_by_name(language, stripnl=False, tabsize=4)
    except ClassNotFound:
        return _lexer("text")


def _wrapped_widths(text: str, width: int) -> list[int]:
    """The cells in each of the lines that the text wraps to, after a space where there is one."""
    widths, start = [], 0
    while fits := next(iter(chop_cells(text[start : start + 2 * width], max(2, width))), ""):
        after_space = fits.rfind(" ") + 1
        if start + len(fits) < len(text) and fits[:after_space].strip():
            fits = fits[:after_space]
        widths.append(cell_len(fits))
        start += len(fits)
    return widths
