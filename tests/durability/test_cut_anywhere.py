"""Cut a journal after every event, and inside every event, then resume."""

import errno
import json
import os
import resource
import subprocess

import pytest

from swarm_tui.launch.running import folder_of
from swarm_tui.library.reading import read_journal
from tests.durability.scenes import SCENES
from tests.support.inline import Bench, result_of
from tests.support.marks import slow
from tests.support.scripted import COMMAND, swarm_tui


def cuts(journal):
    """After each line; and in turn one byte into, half-way through, or just short of the end of the next."""
    first, *middle, _ = journal.splitlines(keepends=True)
    end = len(first)
    for number, line in enumerate(middle):
        yield end
        yield end + (1, len(line) // 2, len(line) - 1)[number % 3]
        end += len(line)
    yield end


def standing(session):
    result, shown = result_of(session), session.state.shown
    kept = {key: result[key] for key in ("status", "confidence", "rounds", "outcome", "failures")}
    return kept, sorted(result["remarks"]), shown.result, shown.items, shown.artifacts


def attempts(bench):
    return [(call["step"], call["node"], call["seed"], call["prompt"]) for call in bench.calls]


@pytest.mark.timeout(600)
@pytest.mark.parametrize("protocol", ["ask", *slow(*(name for name in SCENES if name != "ask"))])
@pytest.mark.slow
async def test_the_outcome_is_the_unbroken_runs_and_no_finished_call_is_made_again(
    protocol, tmp_path, monkeypatch
):
    monkeypatch.setattr(os, "fsync", lambda fd: None)  # nothing here loses power, and there are thousands
    scene = SCENES[protocol]
    scene.prepare()
    unbroken_bench, unbroken = await scene.start()
    await scene.steer_to_the_end(unbroken)
    assert unbroken.state.status == "done"
    assert unbroken.state.failed_attempts
    assert all(unbroken.state.gates[gate].acts == tuple(acts) for gate, acts in scene.acts.items())
    journal, all_attempts = (folder_of(unbroken) / "journal.jsonl").read_bytes(), attempts(unbroken_bench)

    for size in cuts(journal):
        (tmp_path / "journal.jsonl").write_bytes(journal[:size])
        before = read_journal(tmp_path).state
        finished = sum(bool(each.ended) for step in before.steps.values() for each in step.attempts)
        bench = Bench(scene.respond)
        resumed = bench.resume(tmp_path, attended=True)
        await scene.steer_to_the_end(resumed)
        assert standing(resumed) == standing(unbroken), size
        assert len(bench.calls) == len(all_attempts) - finished, size
        assert set(attempts(bench)) <= set(all_attempts), size
    assert read_journal(tmp_path).state.shown == resumed.state.shown


def test_when_the_disk_fills_the_run_says_so_and_a_resume_asks_only_for_what_is_missing(panel):
    size = (
        (swarm_tui("debate", "Redis?", "-d", "quick", "-r", 2, "--json").folder / "journal.jsonl")
        .stat()
        .st_size
    )
    (panel.folder / "calls.jsonl").unlink()
    unlimited = ["sh", "-c", 'ulimit -f unlimited && exec "$@"', "sh"]
    command = json.loads(panel.config.read_text().partition("command = ")[2].partition("\n")[0])
    panel.configure(
        "alpha",
        "beta",
        "gamma",
        **{name: {"command": unlimited + command} for name in ("alpha", "beta", "gamma")},
    )

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size * 2 // 3, resource.RLIM_INFINITY))

    full = subprocess.run(
        [*COMMAND, "debate", "Redis?", "-d", "quick", "-r", "2", "--json"],
        capture_output=True,
        preexec_fn=fill_disk,
        check=False,
    )
    result = json.loads(full.stdout)
    assert (full.returncode, result["status"]) == (1, "failed")
    assert os.strerror(errno.EFBIG) in result["reason"]
    assert swarm_tui("resume", "last", "--json").result["status"] == "done"
    assert panel.steps(round=1) == ["r1/alpha", "r1/beta", "r1/gamma", "r1/moderator"]
