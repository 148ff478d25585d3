"""Pane layout, as a pure function of the screen size, the height that each pane wants, and the focus."""

from collections.abc import Mapping

from textual.geometry import Region

WIDE = 120
"""At this width or more, the lists are in a column beside the reader.

Otherwise they are in a row above it.
"""
FOLDED = 1
_FRAME = 2


def arrange(
    width: int,
    height: int,
    wants: Mapping[str, int | None],
    focus: str,
    lists_first: bool = False,
    live: bool = True,
) -> dict[str, Region]:
    """`wants` gives the heights of the roster, frontier and board, with None for an unused pane."""
    heights = {name: FOLDED if lines is None else max(1, lines) + _FRAME for name, lines in wants.items()}
    if width >= WIDE:
        return _beside(width, height, heights, focus)
    return _above(width, height, heights, focus, lists_first, live)


def roster_and_reader(width: int, height: int, roster_lines: int) -> dict[str, Region]:
    band = min(max(1, roster_lines) + _FRAME, height * 2 // 3)
    return {"roster": Region(0, 0, width, band), "reader": Region(0, band, width, height - band)}


def reader_and_titles(width: int, height: int) -> dict[str, Region]:
    """The panes fold to their titles on one line, so that a small screen shows the whole answer."""
    names, each = ("roster", "frontier", "board", "log"), width // 4
    titles = {
        name: Region(place * each, 0, width - 3 * each if place == 3 else each, FOLDED)
        for place, name in enumerate(names)
    }
    return {**titles, "reader": Region(0, FOLDED, width, height - FOLDED)}


def _beside(width: int, height: int, wants: dict[str, int], focus: str) -> dict[str, Region]:
    side = min(70, max(44, width // 3))
    log = height // 2 if focus == "log" else max(4, height // 5)
    return {
        **_stack(Region(0, 0, side, height), wants, focus),
        "reader": Region(side, 0, width - side, height - log),
        "log": Region(side, height - log, width - side, log),
    }


def _above(
    width: int, height: int, wants: dict[str, int], focus: str, lists_first: bool, live: bool
) -> dict[str, Region]:
    roster, items = wants["roster"], {name: wants[name] for name in ("frontier", "board")}
    least_log = _FRAME + 1 if live else FOLDED  # for a saved run, the timeline shows the latest event
    log = height // 2 if focus == "log" else least_log if height < 24 else height // 6
    if focus in items or lists_first:
        band, left = max(roster, sum(items.values())), width // 3
        band = min(band, height * (6 if focus in items else 5 if focus == "roster" else 4) // 10)
    else:
        band, left = max(roster, min(sum(items.values()), height // 4)), width * 11 // 20
        band = min(band, height // (2 if focus == "roster" else 3))
    band = max(band, sum(min(want, _FRAME + 1) for want in items.values()))
    return {
        "roster": Region(0, 0, left, band),
        **_stack(Region(left, 0, width - left, band), items, focus),
        "reader": Region(0, band, width, max(0, height - band - log)),
        "log": Region(0, height - log, width, log),
    }


def _stack(room: Region, wants: dict[str, int], focus: str) -> dict[str, Region]:
    """Share out lines in rotation, with two for the focused pane. Spare lines go to the last open pane."""
    heights = {name: min(want, _FRAME + 1) for name, want in wants.items()}
    spare = room.height - sum(heights.values())
    while spare > 0 and (
        hungry := [name for name in (focus, *wants) if heights.get(name, 0) < wants.get(name, 0)]
    ):
        for name in hungry[:spare]:
            if heights[name] < wants[name]:
                heights[name] += 1
                spare -= 1
    if spare > 0 and (open_panes := [name for name, want in wants.items() if want > FOLDED]):
        heights[open_panes[-1]] += spare
    regions, y = {}, room.y
    for name, height in heights.items():
        regions[name] = Region(room.x, y, room.width, height)
        y += height
    return regions
