"""A protocol that the screen does not know gets its panes, keys and dialogs from facts alone."""

import pytest

from tests.ui.driving import running
from tests.ui.workshop import WORKSHOP


@pytest.fixture(autouse=True)
def ideas(panel):
    panel.script({"say": {"ideas": ["A raft", "A tunnel under the river bed"]}, "wait_for": "go"})


def in_order(screen, *texts):
    places = [screen.find(text) for text in texts]
    return -1 not in places and places == sorted(places)


async def test_every_shape_is_drawn_and_json_never_shows():
    async with running(WORKSHOP) as user:
        await user.sees("[arriving] A raft", "• A raft", "Two ticks from convergence", "Board · signals")
        rows = ("c1 [pinned] A bridge #fast #safe", "c2 A canoe", "c3 [hybrid]", "  c4 [pruned]")
        await user.until(lambda: in_order(user.screen, *rows))
        await user.sees("██████░░ 0.75 ▁▄▆ backers\u00a03")
        assert '"ideas"' not in user.screen
        await user.press("2", "j", "j", "j", "enter")
        await user.sees("└─ c3 [hybrid] A cable ferry", "   ├─ c1 [pinned] A bridge", "   └─ c2 A canoe")
        await user.press("2", "k", "V")
        await user.sees("+new_line", "speed price", "loses wins")
        await user.press("4")
        lines = ("▾ Left", "first of left", "second of left", "▾ Right", "first of right")
        await user.until(lambda: in_order(user.screen, *lines))


@pytest.mark.slow
async def test_structured_acts_take_their_targets_text_and_choice(panel):
    async with running(WORKSHOP) as user:
        await user.sees("A raft")
        await user.press("p")
        await user.sees("To pin, go to the frontier")
        await user.press("2", "p")
        await user.sees("[pin queued]")
        await user.press("x", "down", "enter", "E")
        await user.sees("bridge plan", "No editor was found")
        await user.press("end", "s", "enter", "j", "j", "j", "p")
        await user.sees("Cannot pin c4")
        await user.press("3", "c", "tab", *"fog", "enter")
        await user.sees("create idea: fog")
        panel.release("go")
        await user.sees("Report")
        assert user.state.shown.result.outcome["acts"] == [
            ["pin", ["c1"], "", None],
            ["cross", ["c1", "c3"], "", None],
            ["edit", ["c1"], "bridge plans", None],
            ["create", [], "fog", "idea"],
        ]
