"""The main screens, cell by cell, as text and styles. PYTEST_UPDATE_SNAPSHOTS=1 writes them anew.

They show saved runs of scripted nodes, with fixed times, so no clock and no race has a part in them.
"""

import os
import shutil
import string
import time
from contextlib import suppress
from pathlib import Path

import pytest

from swarm_tui.library.folders import JOURNAL, find_run, runs_dir
from swarm_tui.ui.shell import FormStart
from tests.support.scripted import eventually
from tests.ui.driving import using

SNAPSHOTS = Path(__file__).parent / "snapshots"
SMALL, MEDIUM = (80, 24), (120, 36)
# The run to open, the size, the theme, what shows once the screen is ready, and the keys to press then.
SCREENS = {
    "home": (None, SMALL, "dark", "Add a cache", ""),
    "library": (None, MEDIUM, "light", "decided", "tab G"),
    "form": (FormStart("debate"), SMALL, "dark", "8 to 16 calls", ""),
    "debate-report": ("1", SMALL, "dark", "follow up", ""),
    "debate-round-1": ("1", MEDIUM, "light", "follow up", "[ ["),
    "debate-call": ("1", SMALL, "high-contrast", "follow up", "1 enter z"),
    "board-tick-3": ("2", MEDIUM, "colour-blind", "follow up", "{ ] ] ] ] 3"),
    "brainstorm": ("3", MEDIUM, "dark", "follow up", "2 enter"),
    "swarm-diff": ("4", MEDIUM, "dark", "follow up", "2 enter"),
    "blind-answers": ("5", SMALL, "light", "follow up", "[ z"),
}


@pytest.fixture(autouse=True)
def library(panel):
    for journal in (SNAPSHOTS / "runs").iterdir():
        (runs_dir() / journal.stem).mkdir(parents=True)
        shutil.copy(journal, runs_dir() / journal.stem / JOURNAL)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        patch.setenv("SWARM_TUI_ASCII", "0")
        time.tzset()
        yield
    time.tzset()


def picture(user):
    """The text; then the same cells, with a letter for each style; then what the letters stand for."""
    letters, styled = {}, []
    for line in user.app.screen._compositor.render_full_update(simplify=True).strips:
        cells = ((char, str(segment.style)) for strip in line for segment in strip for char in segment.text)
        marks = (
            " " if char == " " else letters.setdefault(style, string.ascii_letters[len(letters) % 52])
            for char, style in cells
        )
        styled.append("".join(marks))
    legend = (f"{letter} {style}" for style, letter in letters.items())
    return "".join(f"{line.rstrip()}\n" for line in (*user.screen.splitlines(), "", *styled, "", *legend))


@pytest.mark.parametrize("name", SCREENS)
async def test_the_screen_looks_as_it_did(name):
    start, size, theme, ready, keys = SCREENS[name]
    way_in = {"review": find_run(start)} if isinstance(start, str) else {"form": start}
    snapshot = SNAPSHOTS / f"{name}.txt"
    async with using(size, **way_in) as user:
        user.app.theme = theme
        await user.sees(ready)
        await user.press(*keys.split())
        if os.environ.get("PYTEST_UPDATE_SNAPSHOTS"):
            await user.pilot.pause(2)
            snapshot.write_text(picture(user), encoding="utf-8")
        expected = snapshot.read_text(encoding="utf-8")
        with suppress(AssertionError):  # the next line says what differs
            await eventually(lambda: picture(user) == expected)
        assert picture(user) == expected
