"""The short list is judged against the constraints, and the pick keeps them."""

import pytest

from swarm_tui.domain.steering import Act
from swarm_tui.launch.running import folder_of, run_to_end
from tests.brainstorm.replies import QUESTION, respond, rulings
from tests.support.inline import Bench, result_of


def judging(judge):
    return Bench(lambda call: judge(call) if call["role"] == "constraints" else respond(call))


async def stormed(constraint, judge=rulings):
    """The short list is Hobfile (c10), which the synthesizer picks, Hob (c6) and Den (c7)."""
    session = await judging(judge).start("brainstorm", {"constraints": (constraint,)}, QUESTION)
    await run_to_end(session)
    return result_of(session)


@pytest.mark.parametrize(
    ("constraint", "pick"),
    [
        ("at most six letters", "Hob"),
        ("6 characters or fewer", "Hob"),
        ("The name must be under 7 letters.", "Hob"),
        ("at most 7 letters", "Hobfile"),
        ("its flags have at most six letters", "Hobfile"),
    ],
)
async def test_code_counts_a_plain_limit_on_length_whatever_the_lead_says(constraint, pick):
    result = await stormed(constraint)
    assert (result["outcome"]["pick"]["text"], result["calls"]) == (pick, 6)
    assert f"## Constraints\n\n- {constraint}" in result["report"]


async def test_the_pick_passes_over_what_breaks_or_may_break_a_constraint():
    result = await stormed("no puns", lambda call: rulings(call, c10="broken", c6="unsure"))
    assert result["outcome"]["pick"]["text"] == "Den"
    verdicts = [entry["constraints"][0]["verdict"] for entry in result["outcome"]["shortlist"]]
    assert verdicts == ["broken", "unsure", "kept"]
    assert "**Ruled out:** Hobfile, the synthesizer's pick. **Breaks** “no puns”." in result["summary"]


async def test_there_is_no_pick_if_every_candidate_breaks_one():
    result = await stormed("at most two letters")
    assert (result["outcome"]["pick"], result["confidence"]) == (None, "reduced")
    assert result["headline"] == "No pick: every candidate breaks a constraint."


async def test_a_constraint_that_nobody_judged_does_not_pass():
    result = await stormed("no puns", lambda call: {"rulings": rulings(call)["rulings"][1:]})
    assert result["headline"].startswith("May break a constraint: Hobfile")
    assert result["confidence"] == "reduced"


async def test_what_the_user_adds_at_the_last_gate_is_judged_too():
    bench, options = judging(rulings), {"constraints": ("at most six letters",)}
    session = await bench.start("brainstorm", options, QUESTION, pause_after=2)
    await run_to_end(session)
    session = bench.resume(folder_of(session), acts=[Act(kind="add", text="Homestead")])
    await run_to_end(session)
    added = result_of(session)["outcome"]["shortlist"][-1]
    assert (added["text"], added["constraints"][0]["verdict"]) == ("Homestead", "broken")
