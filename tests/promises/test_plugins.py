"""Plug-ins and scripts that were written for a release run unchanged.

The files in plugins-047782a never change. The protocol and the script come from that release's manual.
"""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.support.scripted import swarm_tui

FROZEN = Path(__file__).parent / "plugins-047782a"
CAUSES = dict.fromkeys(("alpha", "beta", "gamma"), "Nobody knew Rust.")


@pytest.fixture
def installed(tmp_path, monkeypatch):
    for name in ("premortem", "parrot"):
        (wheel,) = WheelBuilder(str(FROZEN / name)).build(directory=str(tmp_path), versions=["standard"])
        with zipfile.ZipFile(wheel) as files:
            files.extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))


def parrots(panel, **says):
    keys = {name: {"command": None, "family": None, "parrot": text} for name, text in says.items()}
    panel.configure("alpha", *says, **keys)


@pytest.mark.slow
def test_the_protocol_gets_flags_resume_fork_and_export(panel, installed):
    panel.script({"role": "pessimist", "say": "Nobody knew Rust."})
    assert "--months" in swarm_tui("premortem", "plan", "--months", 0).refusal
    assert swarm_tui("premortem", "Rewrite billing in Rust", "--months", 12, "--max-calls", 2).status == 3
    prompt = panel.calls()[0]["prompt"]
    assert (
        "12 months later" in prompt
        and "Rewrite billing in Rust" in prompt
        and "You study failed plans" in prompt
    )

    result = swarm_tui("resume", "last", "--max-calls", 4, "--json").result
    assert (result["status"], result["protocol"], result["outcome"]) == ("done", "premortem", CAUSES)
    assert swarm_tui("fork", "last", "--at", 1, "--max-calls", 9, "--json").result["outcome"] == CAUSES
    assert panel.steps() == ["r1/alpha", "r1/beta", "r1/gamma", "ranking", "ranking"]
    assert "Nobody knew Rust." in swarm_tui("export", "1", "-f", "html").stdout


def test_the_node_kind_is_prepared_called_priced_masked_and_closed(panel, installed):
    parrots(panel, polly="Pieces of eight.", gone="error")
    done = swarm_tui("ask", "Redis?", "--json")
    polly = next(seat for seat in done.result["outcome"]["seats"] if seat["seat"] == "polly")
    assert (done.status, polly["family"]) == (0, "birds")
    assert polly["answers"][0].startswith("Pieces of eight.")
    assert [(each["node"], each["error"]) for each in done.result["failures"]] == [
        ("gone", "the parrot flew away")
    ]
    assert "$0.25" in done.stderr
    assert Path("polly.log").read_text().splitlines() == ["prepare", "call r1/polly", "close"]
    assert "under-the-mat" not in done.stdout + (done.folder / "journal.jsonl").read_text()


def test_the_node_kind_can_refuse_and_the_doctor_reports_it(panel, installed):
    parrots(panel, polly="nothing")
    assert "nothing to say" in swarm_tui("ask", "Redis?", "--nodes", "alpha,polly").refusal
    assert "nothing to say" in json.dumps(swarm_tui("doctor", "--json").result)


def test_the_script_runs_a_debate(panel):
    printed = subprocess.check_output([sys.executable, FROZEN / "script.py"], text=True)
    assert all(f"{seat} ends at: view of {seat} in round 1" in printed for seat in CAUSES)
    assert "gamma answered" in printed


@pytest.mark.slow
def test_the_script_can_catch_a_refusal(panel):
    panel.config.write_text("[[node]")
    done = subprocess.run([sys.executable, FROZEN / "script.py"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and os.fspath(panel.config) in done.stderr
