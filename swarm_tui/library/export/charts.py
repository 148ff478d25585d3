"""Charts as SVG. Lines differ in their dashes and stances in their numbers, so colour never tells alone."""

from collections.abc import Iterator
from html import escape
from itertools import pairwise

from swarm_tui.library.export.blocks import Chart, Lanes, line

COLOURS = ("0072B2", "D55E00", "00805C", "B4508C", "9A6A00", "3D8FBF", "555555", "6A3D9A")
_DASHES = ("none", "7 3", "2 3", "10 3 2 3")
_WIDTH, _TOP = 640, 44
_INK, _FAINT = "#333333", "#d5d9de"


def svg(chart: Chart | Lanes) -> str:
    if isinstance(chart, Chart):
        height, marks = 290, _lines(chart)
    else:
        height, marks = _TOP + 34 * len(chart.lanes) + 20 * len(chart.options) + 28, _lanes(chart)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" role="img" '
        f'font-family="Helvetica, Arial, Liberation Sans, DejaVu Sans, Libertinus Serif" font-size="12">'
        f'<title>{escape(chart.title)}</title><rect width="{_WIDTH}" height="{height}" fill="#ffffff"/>'
        f'<g font-weight="bold" font-size="14">{_text(12, 22, line(chart.title, 70), "start")}</g>'
        f"{''.join(marks)}</svg>"
    )


def _lines(chart: Chart) -> Iterator[str]:
    left, right, bottom = 48, 490, 258
    xs = _spread(len(chart.steps), left + 14, right - 14)
    for quarter in range(5):
        y = bottom - (bottom - _TOP) * quarter / 4
        yield _stroke(left, y, right, y, _FAINT, 1) + _text(left - 6, y + 4, f"{quarter / 4:.2f}", "end")
    yield from (
        _text(x, bottom + 18, step)
        for x, step in list(zip(xs, chart.steps, strict=True))[:: 1 + len(xs) // 21]
    )
    for number, (name, values) in enumerate(chart.lines.items()):
        colour, dashes = f"#{COLOURS[number % len(COLOURS)]}", _DASHES[number % len(_DASHES)]
        known = ((x, value) for x, value in zip(xs, values, strict=True) if value is not None)
        points = [(x, bottom - (bottom - _TOP) * value) for x, value in known]
        yield from (_stroke(*start, *end, colour, 2, dashes) for start, end in pairwise(points))
        yield from (f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>' for x, y in points)
        y = _TOP + 8 + 22 * number
        yield _stroke(right + 14, y, right + 44, y, colour, 2, dashes)
        yield _text(right + 50, y + 4, line(name, 12), "start")


def _lanes(chart: Lanes) -> Iterator[str]:
    xs = _spread(len(chart.steps), 170, min(_WIDTH - 30, 170 + 110 * (len(chart.steps) - 1)))
    yield from (_text(x, _TOP + 2, step) for x, step in zip(xs, chart.steps, strict=True))
    y = _TOP - 8
    for name, stances in chart.lanes.items():
        y += 34
        yield _text(12, y + 4, line(name, 18), "start") + _stroke(xs[0], y, xs[-1], y, _FAINT, 3)
        for x, stance in zip(xs, stances, strict=True):
            fill = f"#{COLOURS[(stance - 1) % len(COLOURS)]}" if stance else _FAINT
            yield f'<circle cx="{x:.1f}" cy="{y}" r="12" fill="{fill}"/>'
            yield _text(x, y + 4, str(stance or "–"), colour="#ffffff" if stance else _INK)
    for number, option in enumerate(chart.options, 1):
        colour = f"#{COLOURS[(number - 1) % len(COLOURS)]}"
        yield _text(12, y + 20 + 20 * number, line(f"{number}  {option}", 100), "start", colour)


def _spread(count: int, first: float, last: float) -> list[float]:
    return [first + (last - first) * index / max(count - 1, 1) for index in range(count)]


def _stroke(x1: float, y1: float, x2: float, y2: float, colour: str, width: int, dashes: str = "none") -> str:
    path = f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"
    return f'<path d="{path}" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"/>'


def _text(x: float, y: float, text: str, anchor: str = "middle", colour: str = _INK) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}">{escape(text)}</text>'
