"""--compare, on a protocol with the usual alternative and on one with its own."""

import asyncio

import pytest

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.steering import Act
from tests.board.replies import respond as board_replies
from tests.support.inline import Bench, result_of
from tests.support.scripted import eventually, swarm_tui


def test_headless_the_report_holds_both_answers_and_what_each_cost(panel):
    flags = ("debate", "Redis?", "-d", "quick", "--constraint", "no new servers", "--compare", "--json")
    result = swarm_tui(*flags).result
    comparison = result["comparison"]
    assert (comparison["panel"]["calls"], comparison["alternative"]["calls"], comparison["picked"]) == (
        4,
        1,
        None,
    )
    assert swarm_tui(*flags, "--dry-run").result["calls"]["least"] == result["calls"]
    assert "said-by-alpha-at-compare-alone" in result["report"]
    assert "## Areas of Agreement" in result["report"]
    assert "no new servers" in panel.prompt("compare/alone")
    assert "said-by" not in panel.prompt("compare/alone")


async def test_the_user_picks_blind_and_the_seed_decides_the_order():
    picked = set()
    for seed in range(6):
        session = await Bench().start(attended=True, compare=True, seed=seed)
        with pytest.raises(Refused, match="No comparison"):
            session.controls.queue(Act(kind="prefer", choice="1"))
        running = asyncio.create_task(session.run())
        await eventually(lambda session=session: session.state.hold)
        assert result_of(session)["comparison"] is None
        assert "said-by" not in session.state.steps["compare/alone"].answer.ended.shown
        session.controls.queue(Act(kind="prefer", choice="1"))
        await running
        assert result_of(session)["comparison"]["picked"] == session.state.shown.comparison.sides[0].who
        picked.add(session.state.shown.comparison.picked)
    assert picked == {"panel", "alternative"}


@pytest.mark.parametrize(("ticks", "calls"), [(1, 3), (3, 5)])
async def test_a_boards_supervisor_delegates_to_the_same_roles_with_no_more_calls(ticks, calls):
    bench = Bench(lambda call: "Some words." if call["step"].startswith("compare/") else board_replies(call))
    options = {"ticks": ticks, "roles": "builder,critic,operator"}
    session = await bench.start("board", options, compare=True, force=True)
    await session.run()
    comparison = result_of(session)["comparison"]
    assert comparison["alternative"]["calls"] == calls <= comparison["panel"]["calls"]
    assert {"compare/plan", "compare/builder", "compare/decide"} <= set(bench.steps())


def test_an_alternative_that_fails_is_no_win_for_the_panel(panel):
    panel.script({"step": "compare/*", "exit": 127})
    stopped = swarm_tui("debate", "Redis?", "-d", "quick", "--compare", "--json")
    assert (stopped.status, stopped.result["comparison"]) == (1, None)
    assert (stopped.folder / "synthesis.md").exists()
    panel.script()
    assert swarm_tui("resume", "last", "--json").result["comparison"]["panel"]["calls"] == 4
