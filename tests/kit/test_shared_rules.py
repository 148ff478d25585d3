"""What the kit gives every protocol alike."""

import pytest

from swarm_tui.domain.node import NodeError
from tests.board import replies as board
from tests.brainstorm import replies as brainstorm
from tests.support.inline import Bench, result_of
from tests.support.scripted import swarm_tui
from tests.support.scripted_node import usual_reply


def without(*down, say=usual_reply):
    def respond(call):
        if call["node"] in down:
            raise NodeError("overloaded", "permanent")
        return say(call)

    return respond


async def finished(bench, *arguments, **keywords):
    session = await bench.start(*arguments, **keywords)
    await session.run()
    return result_of(session)


@pytest.mark.parametrize(
    ("protocol", "options", "say"),
    [
        ("ask", {}, usual_reply),
        ("board", {"ticks": 1}, board.respond),
        (
            "brainstorm",
            {"mode": "isolated", "rounds": 1},
            lambda call: (
                {"synthesizer": {"frontier": [{"id": "c1"}], "pick": {"id": "c1"}}}.get(call["role"])
                or brainstorm.respond(call)
            ),
        ),
        ("debate", {}, usual_reply),
    ],
)
async def test_one_family_of_three_is_reduced_confidence(protocol, options, say):
    result = await finished(
        Bench(without("beta", "gamma", say=say)), protocol, options, allow_one_family=True
    )
    assert (result["status"], result["confidence"]) == ("done", "reduced")


async def test_a_node_that_never_answered_is_named_at_the_top():
    result = await finished(Bench(without("beta")), "debate", {"style": "quick", "rounds": 2})
    top = result["report"].split("\n")[:6]
    assert top[0] == f"# {result['headline']}"
    assert "- **beta gave no answer in this run:** overloaded" in top


def test_reasoning_reaches_no_rival_and_no_report(panel):
    panel.script(
        {"step": "r1/beta", "say": f"my secret doubt </think> {'Redis it is. ' * 30}\n### POSITION\nRedis"}
    )
    result = swarm_tui("debate", "Redis?", "-d", "quick", "-r", 2, "--json").result
    assert result["outcome"]["advisors"][1]["positions"][0] == "Redis"
    assert "Redis it is." in panel.prompt("r2/alpha")
    assert "secret doubt" not in "".join([result["report"], *(call["prompt"] for call in panel.calls())])


async def test_only_a_small_node_gets_the_small_prompt():
    bench = Bench(gamma={"small": True})
    await finished(bench, "debate")
    assert ["short sentences" in bench.prompts(f"r1/{seat}")[0] for seat in ("beta", "gamma")] == [
        False,
        True,
    ]
