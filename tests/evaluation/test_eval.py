import json
from pathlib import Path

import pytest

from swarm_tui.kit import stated
from swarm_tui.protocols.evaluation.scoring import given_answer, majority, normal, wilson_interval
from tests.support.scripted import swarm_tui
from tests.support.scripted_node import FILLER, SECTIONS

SYNTHESIS = "".join(f"## {name}\nText.\n" for name in SECTIONS)
QUESTIONS = [{"question": "Is ice cold?", "answer": "yes"}, {"question": "What is 2 + 2?", "answer": 4}]


@pytest.fixture
def questions(panel):
    Path("q.jsonl").write_text("\n".join(map(json.dumps, QUESTIONS)) + "\n\n")
    panel.script(
        {"step": "q1/single", "say": "ANSWER: **Yes**."},
        {"step": "q2/single", "say": "It is 4."},
        {"step": "q1/vote/*", "node": "alpha", "say": "ANSWER: yes"},
        {"step": "q1/vote/*", "say": "ANSWER: no"},
        {"step": "q2/vote/*", "say": "ANSWER: 4.0"},
        {"step": "q1/debate/synthesis", "say": f"{SYNTHESIS}ANSWER: yes"},
        {"step": "q2/debate/synthesis", "say": f"{SYNTHESIS}ANSWER: 4"},
        *(
            {"step": f"q1/debate/{step}", "say": f"{FILLER * 3}\nPOSITION: {said}"}
            for step, said in POSITIONS.items()
        ),
    )


POSITIONS = {
    "r1/alpha": "yes",
    "r2/alpha": "no",
    "r1/beta": "no",
    "r2/beta": "Yes",
    "r1/gamma": "no",
    "r2/gamma": "yes, surely",
}


@pytest.mark.slow
def test_three_arms_are_scored_on_calls_of_their_own(panel, questions):
    done = swarm_tui("eval", "q.jsonl", "-d", "quick", "-r", 2, "--json")
    arms = done.result["arms"]
    assert {name: (arm["correct"], arm["total"], arm["calls"]) for name, arm in arms.items()} == {
        "single": (1, 2, 2),
        "vote": (1, 2, 16),
        "debate": (2, 2, 16),
    }
    assert done.result["calls"] == len(panel.calls()) == 34
    assert (done.result["moves"]["right_to_wrong"], done.result["moves"]["wrong_to_right"]) == (1, 2)
    assert [len(panel.calls(role="vote", node=node)) for node in ("alpha", "beta", "gamma")] == [6, 6, 4]
    for role in ("single", "vote", "synthesis"):
        assert {"ANSWER:" in call["prompt"] for call in panel.calls(role=role)} == {True}
    assert "| single | 1 of 2 | 50% (9% to 91%) | 2 |" in done.result["report"]
    assert "for want of an `ANSWER:` line: single 1." in done.result["report"]
    assert "Question 2 of 2" in done.stderr


def test_accuracy_is_told_apart_by_whether_the_blind_answers_agreed(panel, questions):
    def says(step, answer, text=FILLER * 3):
        return {"step": step, "say": f"{text}\nANSWER: {answer}"}

    blind = [says("q1/debate/r1/gamma", "no"), says("q1/debate/r1/*", "yes"), says("q2/debate/r1/*", 5)]
    panel.script(
        *blind, says("q1/debate/synthesis", "yes", SYNTHESIS), says("q2/debate/synthesis", 5, SYNTHESIS)
    )
    assert swarm_tui("eval", "q.jsonl", "--json").result["agreement"] == {
        "unanimous": {"correct": 0, "total": 1, "blind_majority_correct": 0},
        "split": {"correct": 1, "total": 1, "blind_majority_correct": 1},
    }


def test_it_honours_a_cap_and_resumes_without_the_file(panel, questions):
    paused = swarm_tui("eval", "q.jsonl", "-d", "quick", "--max-calls", 11, "--json")
    assert (paused.status, paused.result["arms"]["debate"]["total"], len(panel.calls())) == (3, 1, 11)
    Path("q.jsonl").unlink()
    resumed = swarm_tui("resume", "last", "--max-calls", 99, "--json")
    assert (resumed.result["arms"]["debate"]["correct"], len(panel.calls())) == (2, 18)


def test_an_outage_stops_the_eval_rather_than_count_as_wrong(panel, questions):
    panel.script({"role": "single", "exit": 127})
    stopped = swarm_tui("eval", "q.jsonl", "--json")
    single = stopped.result["arms"]["single"]
    assert (stopped.status, single["total"], single["accuracy"]) == (1, 0, None)


def test_questions_on_standard_input_are_not_taken_for_a_path(panel, questions):
    assert "not from standard input" in swarm_tui("eval", "-", stdin=Path("q.jsonl").read_bytes()).refusal


@pytest.mark.parametrize(
    "line",
    ["{not json", '{"question": "q"}', '{"question": 5, "answer": "a"}', "[1]", "[" * 9999],
    ids=range(5),
)
def test_a_malformed_line_is_named_before_any_call(panel, line):
    Path("q.jsonl").write_text(f"{json.dumps(QUESTIONS[0])}\n\n{line}\n")
    assert "q.jsonl, line 3" in swarm_tui("eval", "q.jsonl").refusal
    assert panel.calls() == []


@pytest.mark.parametrize(
    ("reply", "known", "right"),
    [
        ("ANSWER: no\nOn reflection:\n**ANSWER:** Yes.", "yes", True),
        ("Final answer: $1,200.00", "1200", True),
        ('ANSWER: "The Nile"', "nile", True),
        ("ANSWER: True", "yes", True),
        ("ANSWER: A", "a", True),
        ("**ANSWER:**\n\nCafé", "Cafe\u0301", True),
        ("ANSWER: −4", "-4", True),
        (r"ANSWER: \(\boxed{42}\)", "42", True),
        (r"**ANSWER:** $\boxed{\text{B}}$", "B", True),
        ("ANSWER:\n\\[\n\\boxed{\\frac{1}{2}}\n\\]", "1/2", True),
        ("**Answer:**\nANSWER: B", "B", True),
        ("ANSWER：（B）", "B", True),
        ("ANSWER: B. Paris", "B", True),
        ("`ANSWER: 7`", "7", True),
        ("ANSWER: J. Doe", "J. Smith", False),
        ("```\nANSWER: B\n```", "B", False),
        ("ANSWER: not yes", "yes", False),
        ("ANSWER: yes or no", "yes", False),
        ("ANSWER: -4", "4", False),
        ("ANSWER: 10", "1", False),
        ("Yes.", "yes", False),
    ],
)
def test_code_compares_the_last_answer_line(reply, known, right):
    assert (given_answer(stated(reply, "ANSWER"), "Which? A. Lyon B. Paris") == normal(known)) is right


def test_a_reply_without_an_answer_is_no_vote():
    assert (majority([None, None, "b", "a"]), majority([None])) == ("b", None)


def test_the_interval_is_wilsons():
    assert wilson_interval(8, 10) == pytest.approx((0.490, 0.943), abs=0.001)
