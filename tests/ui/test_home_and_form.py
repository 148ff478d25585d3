"""Home remembers outcomes, and the launch form tells defaults from hints at any size."""

import pytest

from swarm_tui.library.catalog import related
from swarm_tui.library.saved_runs import decide
from swarm_tui.ui.screens.form import FormScreen
from swarm_tui.ui.shell import FormStart
from tests.library.test_fork import fork_of
from tests.support.inline import Bench
from tests.support.scripted_node import FILLER
from tests.ui.driving import QUESTION, saved, using


async def test_each_run_shows_its_outcome_and_stands_under_the_run_that_it_came_from():
    parent = await saved(options={"rounds": 2})
    await saved(question="Tabs or spaces?")
    await fork_of(parent, "1", Bench())
    await saved(question="And for queues?", after_run=str(parent))
    decide(parent, "We keep Postgres")
    async with using() as user:
        await user.sees("✓ decided: We keep Postgres", "└ 003", "fork of 001", "└ 004", "follows 001")
        rows = user.app.screen.query_one("#saved").rows
        assert [row.key[:3] for row in rows] == ["001", "003", "004", "002"]
        assert user.screen.count(related("Tabs or spaces?")[0].headline[:30]) >= 3
    assert [run.id[:3] for run in related(QUESTION)] == ["001", "003"]


async def test_a_search_hit_opens_at_the_hit():
    def respond(call):
        if call["step"] == "r1/gamma":
            return "\n\n".join([*[FILLER] * 40, "The zeppelins are moored.", *[FILLER] * 40, "POSITION: Go"])
        return None

    await saved(respond=respond)
    async with using((80, 24)) as user:
        await user.press("/", *"zeppelin", "enter")
        await user.sees("zeppelins")
        await user.press("enter")
        await user.until(lambda: "Saved runs" not in user.screen and "zeppelins are moored" in user.screen)


@pytest.mark.slow
async def test_the_form_tells_defaults_from_hints_and_keeps_its_text_at_any_size(panel):
    async with using((80, 24)) as user:
        await user.app.push_screen(FormScreen(FormStart("debate")))
        await user.sees("(none; add files", " auto ")
        assert user.colour_of("auto") != user.colour_of("(none; add files")
        await user.press(*"Why?", "ctrl+l")
        for size in ((1, 1), (12, 3), (30, 8), (300, 5), (20, 90), (80, 24)):
            await user.pilot.resize_terminal(*size)
            await user.press("tab", "up", "down", "ctrl+l")
        await user.sees("Why?")
