import pytest

from tests.support.scripted import swarm_tui


def dialectic(*flags):
    return swarm_tui("dialectic", "Redis?", "--json", *flags)


def test_a_synthesis_becomes_the_next_thesis_until_it_is_final(panel):
    panel.script(
        {"step": "r1/synthesis", "say": "First try.\nSTATUS: CONTINUE"},
        {"step": "r2/synthesis", "say": "Use both.\n\n**Status:** final"},
    )
    result = dialectic().result
    assert [call["step"] for call in panel.calls()] == [
        "r1/thesis",
        "r1/antithesis",
        "r1/synthesis",
        "r2/antithesis",
        "r2/synthesis",
    ]
    assert "<thesis>\nFirst try.\n</thesis>" in panel.prompt("r2/antithesis")
    assert (result["outcome"]["answer"], result["outcome"]["settled"], result["confidence"]) == (
        "Use both.",
        True,
        "normal",
    )


@pytest.mark.parametrize(
    "ending", ["", "STATUS: FINAL or CONTINUE", "> STATUS: FINAL", "STATUS: FINAL\nSTATUS: CONTINUE"]
)
def test_without_a_clear_final_it_runs_its_rounds_and_says_that_it_is_not_settled(panel, ending):
    panel.script({"role": "synthesis", "say": f"An answer.\n{ending}"})
    result = dialectic("-r", 2).result
    assert (result["rounds"], result["calls"], result["outcome"]["settled"]) == (2, 5, False)
    assert "not settled" in result["report"]


def test_the_antithesis_comes_from_another_family_where_there_is_one(panel):
    panel.configure("alpha", "twin", "beta", twin={"family": "anthropic"})
    assert dialectic().result["confidence"] == "normal"
    assert {call["node"] for call in panel.calls(role="antithesis")} == {"beta"}
    assert dialectic("-a", "alpha,twin").result["confidence"] == "reduced"


def test_a_missing_antithesis_is_no_agreement(panel):
    panel.script({"role": "antithesis", "exit": 127})
    assert (dialectic().status, panel.calls(role="synthesis")) == (1, [])
    panel.script()
    assert swarm_tui("resume", "last").status == 0
    assert len(panel.calls(role="thesis")) == 1
