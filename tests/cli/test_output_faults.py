"""Output that would mislead, or that has nowhere to go."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from swarm_tui.cli.headless import saved_message
from swarm_tui.launch.running import folder_of, run_to_end
from swarm_tui.library.export import render
from swarm_tui.library.folders import find_run, run_ids, runs_dir
from swarm_tui.library.reading import load_state
from swarm_tui.text.plain import plain
from tests.support.inline import Bench
from tests.support.scripted import COMMAND, swarm_tui


def test_controls_that_reorder_text_are_shown_as_escapes_and_right_to_left_text_stays(panel):
    assert plain("\u202a\u202d\u2066\u2069 שלום\u200f") == "\\u202a\\u202d\\u2066\\u2069 שלום\u200f"
    Path("a\u202egpj.txt").write_text("x\u202e")
    panel.script({"say": "שלום \u202eevil &#x202E;"})
    done = swarm_tui("ask", "Safe\u202e?", "-c", "a\u202egpj.txt")
    state = load_state(find_run("last"))
    outputs = [done.stdout, done.stderr, *(render(state, each).decode() for each in ("md", "html", "adr"))]
    assert not any("\u202e" in each for each in outputs)
    assert "שלום \\u202eevil" in done.stdout and "a\\u202egpj.txt" in done.stderr


async def test_a_run_whose_folder_is_deleted_says_so_and_leaves_no_half_of_it():
    session = await Bench(lambda call: shutil.rmtree(runs_dir(), ignore_errors=True)).start()
    state = await run_to_end(session)
    assert state.status == "done" and run_ids() == []
    assert saved_message(state, folder_of(session)).startswith("Not saved:")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["show last", "export last -f json -o -"])
async def test_output_to_a_full_disk_is_an_error_with_its_cause(command):
    await run_to_end(await Bench().start())
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, *command.split()], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "No space left" in done.stderr
