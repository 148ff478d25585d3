import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from swarm_tui.launch import resuming
from swarm_tui.launch.run_options import RunOptions
from swarm_tui.protocols.debate.view import UNVOTED
from tests.support.inline import Bench
from tests.support.scripted import COMMAND, is_gone, swarm_tui, wait_until


@pytest.fixture
def paused(panel):
    done = swarm_tui("debate", "Redis or not?", "-d", "quick", "-r", 2, "--pause-after", 1, "--json")
    assert (done.status, done.result["status"], done.result["rounds"]) == (3, "paused", 1)
    return done.folder


@pytest.fixture
def waiting_for_beta(panel):
    panel.script({"step": "r1/beta", "wait_for": "go"})
    with subprocess.Popen(
        [*COMMAND, "debate", "Redis or not?", "-d", "quick", "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # the tests may run under nohup
    ) as process:
        answered = 0
        while answered < 2:
            line = process.stderr.readline()
            assert line
            answered += b"answered" in line
        wait_until(lambda: panel.calls(step="r1/beta"))
        yield process
        process.kill()


def test_a_resume_takes_a_note_a_swap_and_more_context(panel, paused):
    panel.configure("alpha", "gamma", "delta")
    with open("load.txt", "w") as file:
        file.write("9,000 a second")
    assert "--swap beta=NODE" in swarm_tui("resume", "1").refusal
    done = swarm_tui(
        "resume", "001-r", "--note", "no servers", "--swap", "beta=delta", "-c", "load.txt", "--json"
    )
    assert (done.status, done.result["calls"]) == (0, 8)
    (call,) = panel.calls(step="r2/beta")
    assert call["node"] == "delta"
    assert "no servers" in call["prompt"]
    assert "9,000 a second" in call["prompt"]


def test_resuming_a_finished_run_prints_its_result_and_needs_no_config(panel, paused):
    first = swarm_tui("resume", paused, "--json").result
    journal = (paused / "journal.jsonl").read_bytes()
    panel.config.unlink()
    (paused / "synthesis.md").unlink()
    assert swarm_tui("resume", "last", "--json").result == first
    assert (paused / "journal.jsonl").read_bytes() == journal
    assert (paused / "synthesis.md").read_text() == first["report"]


def test_a_journal_holds_no_command(paused):
    assert b"scripted_node" not in (paused / "journal.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("change", "reason"), [({"protocol_version": 0}, "not continued"), ({"format": 99}, "newer swarm-tui")]
)
def test_a_run_of_another_version_is_refused_and_left_alone(paused, change, reason):
    journal = paused / "journal.jsonl"
    first, rest = journal.read_text().split("\n", 1)
    journal.write_text(changed := f"{json.dumps(json.loads(first) | change)}\n{rest}")
    assert reason in swarm_tui("resume", "last").refusal
    assert journal.read_text() == changed


def test_a_journal_damaged_in_the_middle_is_named_and_left_alone(paused):
    journal = paused / "journal.jsonl"
    lines = journal.read_text().splitlines(keepends=True)
    journal.write_text(damaged := "".join([*lines[:4], "garbage\n", *lines[5:]]))
    assert "line 5" in swarm_tui("resume", "last").refusal
    assert journal.read_text() == damaged


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["9"], "no run '9'"),
        (["1", "--swap", "beta"], "SEAT=NODE"),
        (["1", "--swap", "betta=gamma"], "did you mean 'beta'"),
        (["1", "--swap", "beta=nobody"], "no node 'nobody'"),
        (["1", "-c", "absent.txt"], "absent.txt"),
    ],
)
def test_a_bad_resume_changes_nothing(paused, arguments, cause):
    before = (paused / "journal.jsonl").read_bytes()
    assert cause in swarm_tui("resume", *arguments).refusal
    assert (paused / "journal.jsonl").read_bytes() == before


def test_a_run_that_is_live_elsewhere_is_refused(waiting_for_beta):
    assert "live in another process" in swarm_tui("resume", "last").refusal


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_after_any_signal_no_node_lives_on_and_only_the_lost_call_is_made_again(
    panel, waiting_for_beta, number
):
    os.kill(waiting_for_beta.pid, number)
    stdout, _ = waiting_for_beta.communicate()
    if number != signal.SIGKILL:
        assert (waiting_for_beta.returncode, json.loads(stdout)["status"]) == (130, "interrupted")
    wait_until(lambda: is_gone(panel.calls(step="r1/beta")[0]["pid"]))
    panel.release("go")
    assert swarm_tui("resume", "last", "--json").result["status"] == "done"
    assert panel.steps() == ["r1/alpha", "r1/beta", "r1/beta", "r1/gamma", "synthesis"]


def test_runs_that_start_at_once_get_different_ids(panel):
    command = [*COMMAND, "debate", "Same?", "-d", "quick", "--json"]
    processes = [
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for _ in range(3)
    ]
    ids = {json.loads(process.communicate()[0])["id"] for process in processes}
    assert ids == {"001-same", "002-same", "003-same"}


def test_each_headless_resume_with_step_goes_on_to_the_next_gate(panel):
    assert swarm_tui("debate", "q", "-d", "quick", "-r", 2, "--step", "--json").result["rounds"] == 1
    second = swarm_tui("resume", "last", "--step", "--json")
    assert (second.status, second.result["rounds"]) == (3, 2)


def test_a_swapped_in_node_that_is_gone_is_named_with_a_swap_that_works(panel, paused):
    panel.configure("alpha", "gamma", "delta")
    assert swarm_tui("resume", "last", "--swap", "beta=delta", "--pause-after", 1).status == 3
    panel.configure("alpha", "gamma")
    assert "--swap beta=NODE" in swarm_tui("resume", "last").refusal
    assert swarm_tui("resume", "last", "--swap", "beta=gamma").status == 0


def test_swapping_out_a_node_that_is_gone_also_fills_its_place_as_the_lead(panel, paused):
    panel.configure("beta", "gamma", "delta")
    result = swarm_tui("resume", "last", "--swap", "alpha=delta", "--json").result
    assert ([call["node"] for call in panel.calls(step="synthesis")], result["remarks"]) == (
        ["delta"],
        [UNVOTED],
    )


@pytest.mark.parametrize("protocol", ["debate", "eval"])
async def test_a_resume_with_local_calls_no_other_node(panel, monkeypatch, protocol):
    Path("q.jsonl").write_text('{"question": "Is ice cold?", "answer": "yes"}')
    folder = swarm_tui(protocol, "q.jsonl", "--max-calls", 0, "--json").folder
    monkeypatch.setattr(resuming, "local_node", lambda _: Bench(names=("local",)).nodes["local"])
    session = await resuming.resume_run(folder, RunOptions(local="", max_calls=99), attended=False)
    assert ((await session.run()).status, panel.steps(), session.state.failed_attempts) == ("done", [], [])
