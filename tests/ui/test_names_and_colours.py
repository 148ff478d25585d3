"""One name and one colour for each node, one meaning for each colour, and no internal names."""

import re

import pytest

from swarm_tui.domain.result import report
from swarm_tui.launch.plan import load_protocol
from swarm_tui.ui.look.themes import load_themes
from tests.support.inline import Bench
from tests.swarm.replies import SMOOTH, plan, responder, task
from tests.ui.driving import running, saved, using


def colours_of(user, pattern):
    update = user.app.screen._compositor.render_full_update(simplify=True)
    segments = (segment for line in update.strips for strip in line for segment in strip)
    return {each.style.color.name.lower() for each in segments if re.search(pattern, each.text)}


async def test_a_node_has_one_colour_in_every_seat_and_pane():
    async with using(review=await saved()) as user:
        await user.sees("moderator (alpha) answered", "Summary of Perspectives")
        alpha, beta = (each.lower() for each in user.app.colours.seats[:2])
        assert colours_of(user, r"^(alpha|moderator) *$") == {alpha}
        assert colours_of(user, r"^beta *$") == {beta}


@pytest.mark.parametrize("name", ["dark", "light", "high-contrast", "colour-blind"])
def test_no_node_has_the_colour_of_an_outcome(name):
    colours = load_themes()[0][name]
    assert not {*colours.seats} & {colours.good, colours.warning, colours.bad, colours.accent}


@pytest.mark.parametrize("protocol", ["debate", "ask"])
async def test_the_users_own_skip_is_no_failure(panel, protocol):
    panel.script({"node": "beta", "wait_for": "never"})
    async with running(load_protocol(protocol)) as user:
        await user.sees("said-by-beta")
        await user.press("j", "s")
        await user.sees("beta gave no answer: skipped")
        if protocol == "debate":
            await user.sees("Done · 1 skipped by you")
            assert "**Failures:** none\n- **Skipped by the user:** beta in Round 1" in report(user.state)
        assert user.app.colours.bad.lower() not in colours_of(user, r"\S")


@pytest.mark.slow
async def test_no_step_key_or_action_name_shows():
    bench = Bench(responder((plan(task("t1")), *SMOOTH)))
    session = await bench.start("swarm", {"domain": "code"}, "Add a cache", attended=True)
    async with using((160, 120), session=session) as user:
        await user.sees("Done")
        for keys in ("1 enter", "v", "enter", "escape Q", "escape , ,", ", ,", "?"):
            await user.press(*keys.split())
            await user.pilot.pause()
            chrome = "\n".join(line for line in user.screen.splitlines() if "said-by" not in line)
            assert not re.findall(r"\bp\d/\w+|\b[a-z]+_task\b|\bwrap_up\b|maker-alpha", chrome), keys
