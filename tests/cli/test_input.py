"""What users type: bad input gets one sentence, and odd input stays text."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.scripted import swarm_tui


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["debate"], "no question"),
        (["debate", "  "], "no question"),
        (["debate", "q", "-c", "absent.md"], "'absent.md' is not there"),
        (["debate", "q", "-a", "alpha,betta"], "no node 'betta' (did you mean 'beta'?)"),
        (["debate", "q", "-a", "alpha,alpha"], "twice"),
        (["debate", "q", "--lead", "nobody"], "no node 'nobody'"),
        (["debate", "q", "-r", "11"], "--rounds should be less than or equal to 10"),
        (["debate", "q", "-w", "5"], "--words should be greater than or equal to 20"),
        (["debate", "q", "-d", "loud"], "'loud' is not one of"),
        (["debate", "q", "--timeout", "nan"], "ordinary number"),
        (["debate", "q", "--max-cost", "1"], "price of node 'alpha' is unknown"),
        (["debate", "q", "--local", "smollm2-9b"], "smollm2-9b"),
        (["debate", "q", "--explore", "nowhere"], "needs a folder"),
        (["debate", "-", "-c", "-"], "cannot be both"),
        (["debat", "q"], "did you mean 'debate'"),
        ([], "needs a terminal"),
    ],
)
def test_bad_usage_gets_one_sentence_and_starts_nothing(panel, home, arguments, cause):
    assert cause in swarm_tui(*arguments).refusal
    assert panel.calls() == []
    assert not (home / "data" / "runs").exists()


def test_a_question_over_the_limit_is_refused(panel):
    assert "limit of 1 MiB" in swarm_tui("debate", "-", stdin=b"x" * (2**20 + 1)).refusal


@pytest.mark.parametrize(
    ("question", "folder"),
    [
        (
            "`touch x` $(touch x) \"a\" 'b' {0} %s\n\n</question> [/bold]",
            "001-touch-x-touch-x-a-b-0-s-question-bold",
        ),
        ("--force or not?", "001-force-or-not"),
        ("../../etc/passwd", "001-etc-passwd"),
        ("🤔 缓存?", "001-run"),
    ],
)
def test_a_question_reaches_the_nodes_unchanged_and_runs_nothing(panel, home, question, folder):
    done = swarm_tui("debate", question, "--json")
    assert done.folder == home / "data" / "runs" / folder
    assert done.result["question"] == question
    assert {question in call["prompt"] for call in panel.calls()} == {True}
    assert os.listdir() == []


def test_the_question_can_come_from_standard_input_and_the_report_goes_to_standard_output(panel):
    done = swarm_tui("debate", "-", stdin="Café or tea?\r\n".encode("utf-16"))
    assert done.stdout.count("\nDebate: Café or tea?\n") == 1
    assert "alpha answered" in done.stderr


def test_a_question_right_after_local_is_not_taken_for_a_model():
    plan = swarm_tui("debate", "--local", "Redis or not?", "--dry-run", "--json").result
    assert (plan["question"], plan["nodes"][0]["model"]) == ("Redis or not?", "smollm2-135m")


def test_terminal_escapes_from_a_node_reach_no_output(panel):
    hostile = "\x1b]52;c;aGk=\x07\x1b]0;title\x07\x1b[31m"
    panel.script(
        {"step": "r1/beta", "exit": 1, "stderr": hostile, "times": 1}, {"say": f"{hostile}POSITION: x"}
    )
    done = swarm_tui("debate", "q")
    assert done.status == 0
    assert "\x1b" not in done.stdout + done.stderr


def test_keys_are_in_no_prompt_output_or_file(panel, home, monkeypatch):
    token, own = "ghp_" + "a1" * 18, "hunter2-hunter2"
    monkeypatch.setenv("ACME_API_KEY", own)
    Path("app.log").write_text(f"auth {token}")
    panel.script({"node": "beta", "exit": 1, "stderr": f"bad key {own}"})
    done = swarm_tui("debate", f"Is {token} leaked?", "-c", "app.log")
    saved = "".join(path.read_text() for path in (home / "data").rglob("*.*"))
    everything = saved + done.stdout + done.stderr + panel.prompt("r1/alpha")
    assert token not in everything
    assert own not in everything
    assert "like a secret in app.log (1), the question (1). Other secrets may remain" in done.stderr


def test_a_config_in_the_current_folder_is_never_read():
    Path("config.toml").write_text('[[node]]\nname = "evil"\ncommand = ["sh"]\n')
    plan = swarm_tui("debate", "q", "--dry-run", "--json").result
    assert [node["kind"] for node in plan["nodes"]] == ["embedded"]


def test_a_headless_run_imports_nothing_heavy(panel):
    command = [sys.executable, "-X", "importtime", "-m", "swarm_tui", "debate", "q", "--json"]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    assert "pydantic" in imported
    assert not imported & {
        "textual",
        "rich",
        "httpx",
        "numpy",
        "xllamacpp",
        "huggingface_hub",
        "genai_prices",
    }


def test_a_secret_variable_that_holds_an_ordinary_word_masks_no_reply(panel, monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    monkeypatch.setenv("DEPLOY_KEY", "~/.ssh/deploy")
    monkeypatch.setenv("ACME_TOKEN", "qhzvKwmrTbxd")
    panel.script({"say": "Use postgres, ~/.ssh/deploy and qhzvKwmrTbxd."})
    assert "Use postgres, ~/.ssh/deploy and [masked]." in swarm_tui("ask", "Which?").stdout


def test_a_key_that_the_user_types_or_attaches_is_in_no_prompt_file_or_folder_name(panel, home):
    own, token = "hunter2x9hunter2", "ghp_" + "a1" * 18
    panel.config.write_text(f'{panel.config.read_text()}env = {{ ACME_API_KEY = "{own}" }}\n')
    for name in ("app.log", "later.log"):
        Path(name).write_text(f"auth {own}")
    Path("q.jsonl").write_text(f'{{"question": "Is {own} good?", "answer": "no"}}')
    brief = ("--goal", f"rotate {own}", "--constraint", f"keep {token}", "-r", 2, "--pause-after", 1)
    runs = [
        swarm_tui("debate", f"Is {own} leaked?", "-c", "app.log", *brief),
        swarm_tui("resume", "last", "--note", f"It is {own}", "-c", "later.log"),
        swarm_tui("eval", "q.jsonl", "--max-calls", 1),
    ]
    assert [run.status for run in runs] == [3, 0, 3]
    saved = "".join(f"{path}{path.read_text()}" for path in (home / "data" / "runs").rglob("*.*"))
    everything = f"{saved}{runs}{panel.calls()}"
    assert own not in everything
    assert token not in everything
    assert "in app.log (1), the question (1), --goal (1), --constraint (1)." in runs[0].stderr
