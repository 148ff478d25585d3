"""Bars and sparklines made of characters, and their replacements on an ASCII-only terminal."""

from __future__ import annotations

import os
import sys
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

if TYPE_CHECKING:
    from swarm_tui.domain.facts import Tone


TONE_MARKS: dict[Tone, str] = {
    "plain": "·",
    "faded": "·",
    "good": "✓",
    "warning": "!",
    "bad": "✗",
    "accent": "›",
}
_LEVELS = "▁▂▃▄▅▆▇█"
_STAND_INS = {
    **dict(zip("▲△▼▽⟨⟩«»≈≠", '^^vv<>""~*', strict=True)),
    **dict(zip(_LEVELS, "_.:-=+*#", strict=True)),
    **dict(zip("─━│┃▌░·•●○◐✓✗›‹▸▾…–—−×←→↑↓‘’“”", "-=|#>..**o~+x><>v~---x<>^v''\"\"", strict=True)),
}


def bar(share: float, width: int) -> tuple[str, str]:
    """A progress bar, as its filled part and its empty part."""
    filled = round(_clamped(share) * width)
    return "█" * filled, "░" * (width - filled)


def sparkline(series: Sequence[float]) -> str:
    return "".join(_LEVELS[round(_clamped(value) * (len(_LEVELS) - 1))] for value in series)


def count(number: int) -> str:
    if number < 1000:
        return str(number)
    return f"{number / 1000:.1f}k" if number < 999_950 else f"{number / 1e6:.1f}M"


def clock(seconds: float) -> str:
    minutes, rest = divmod(max(0, round(seconds)), 60)
    if minutes >= 100:
        return f"{minutes // 60}h{minutes % 60:02}m" if minutes < 48 * 60 else f"{minutes // (24 * 60)}d"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def _clamped(share: float) -> float:
    return min(1.0, max(0.0, share))


def ascii_only() -> bool:
    if forced := os.environ.get("SWARM_TUI_ASCII"):
        return forced != "0"
    encoding = sys.__stdout__.encoding if sys.__stdout__ else "utf-8"
    return "utf" not in encoding.lower() or os.environ.get("LC_ALL") in ("C", "POSIX")


class AsciiFilter(LineFilter):
    """Replaces non-ASCII characters in rendered lines, which also covers Textual's borders and scrollbars."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            each if each.text.isascii() else Segment("".join(map(_stand_in, each.text)), each.style)
            for each in segments
        ]


@cache
def _stand_in(char: str) -> str:
    if char.isascii() or char in _STAND_INS:
        return _STAND_INS.get(char, char)
    if "\u2500" <= char <= "\u259f":
        return "+" if char < "\u2580" else "|"
    letter = unicodedata.normalize("NFKD", char)[0]
    return (letter if letter.isascii() else "?") * cell_len(char)
