import asyncio
import re
from pathlib import Path

from swarm_tui.domain.steering import Act
from tests.support.inline import Bench, result_of
from tests.support.scripted import eventually, swarm_tui


def said(prompt):
    return re.findall(r"said-by-[\w-]+", prompt)


def test_every_node_answers_once_with_no_synthesis_even_when_one_fails(panel):
    panel.script({"node": "beta", "exit": 127})
    done = swarm_tui("ask", "Redis?", "--json")
    assert (done.status, panel.steps()) == (0, ["r1/alpha", "r1/beta", "r1/gamma"])
    assert [bool(seat["answers"][0]) for seat in done.result["outcome"]["seats"]] == [True, False, True]
    assert "## beta\n\n*No answer" in done.result["report"]


def test_when_nobody_answers_it_stops(panel):
    panel.script({"exit": 127})
    assert swarm_tui("ask", "Redis?").status == 1


async def test_the_user_keeps_replying_to_all_or_to_one_and_no_seat_sees_another():
    bench = Bench()
    session = await bench.start("ask", attended=True)
    running = asyncio.create_task(session.run())
    for turn, reply in enumerate(
        [Act(kind="note", text="what price?"), Act(kind="note", text="you sure?", targets=("beta",))], 1
    ):
        await eventually(lambda turn=turn: session.state.hold and session.state.rounds == turn)
        session.controls.queue(reply)
    await eventually(lambda: session.state.hold and session.state.rounds == 3)
    session.controls.proceed()
    await running
    assert [step for step in bench.steps() if step > "r2"] == ["r2/alpha", "r2/beta", "r2/gamma", "r3/beta"]
    (prompt,) = bench.prompts("r3/beta")
    assert re.findall(r"said-by-[\w-]+|what price|you sure", prompt) == [
        *("said-by-beta-at-r1-beta", "what price", "said-by-beta-at-r2-beta", "you sure")
    ]
    assert "## You, to beta" in result_of(session)["report"]


def test_a_paused_conversation_takes_its_reply_from_resume(panel):
    assert swarm_tui("ask", "Redis?", "--pause-after", 1).status == 3
    assert swarm_tui("resume", "last", "--note", "what price?", "--json").result["rounds"] == 2


def test_a_follow_up_inherits_the_roster_the_context_and_each_seats_final_answer(panel):
    Path("load.txt").write_text("9,000 a second")
    swarm_tui("debate", "Redis?", "-d", "quick", "-a", "gamma,beta", "-r", 2, "-c", "load.txt")
    Path("load.txt").unlink()
    done = swarm_tui("ask", "And for sessions?", "--run", "last", "--json")
    calls = panel.calls(protocol="ask")
    assert [seat["node"] for seat in done.result["outcome"]["seats"]] == ["gamma", "beta"]
    assert sorted(said(call["prompt"]) for call in calls) == [
        ["said-by-beta-at-r2-beta"],
        ["said-by-gamma-at-r2-gamma"],
    ]
    assert all(
        text in calls[0]["prompt"] for text in ("9,000 a second", "Redis?", "And for sessions?", "Next Steps")
    )


def test_an_ask_turns_into_a_debate_whose_first_round_is_still_blind(panel):
    swarm_tui("ask", "Redis?", "-a", "alpha,gamma")
    assert swarm_tui("debate", "--run", "1", "--json").result["question"] == "Redis?"
    (call,) = panel.calls(protocol="debate", step="r1/gamma")
    assert said(call["prompt"]) == ["said-by-gamma-at-r1-gamma"]


def test_a_follow_up_keeps_a_lead_that_was_swapped_in(panel):
    swarm_tui("debate", "Redis?", "-d", "quick", "--pause-after", 1)
    swarm_tui("resume", "last", "--swap", "lead=gamma")
    assert swarm_tui("debate", "--run", "last", "--dry-run", "--json").result["lead"] == "gamma"
