"""The command under the streams, signals and folders that scripts really give it."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.scripted import COMMAND, wait_until


def through_a_shell(script, *arguments):
    return subprocess.run(
        ["sh", "-c", script, "sh", *COMMAND, *arguments], capture_output=True, text=True, check=False
    )


def test_a_closed_standard_stream_counts_as_an_empty_one(panel):
    assert json.loads(through_a_shell('"$@" 2>&-', "ask", "q", "--json").stdout)["status"] == "done"
    assert through_a_shell('"$@" >&-', "ask", "q").returncode == 0
    assert "no question" in through_a_shell('"$@" <&-', "ask", "-").stderr


def test_a_reader_of_the_progress_that_leaves_does_not_change_the_exit_status(panel):
    reading, writing = os.pipe()
    os.close(reading)
    for question, status in (("q", 0), (" ", 2)):
        done = subprocess.run(
            [*COMMAND, "ask", question], stdout=subprocess.DEVNULL, stderr=writing, check=False
        )
        assert done.returncode == status
    os.close(writing)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_result_that_cannot_be_written_says_where_it_is_kept(panel):
    done = through_a_shell('"$@" >/dev/full', "ask", "q")
    assert done.returncode == 1
    assert done.stderr.endswith("No space left on device; read it with: swarm-tui show 001-q\n")


def test_a_run_under_nohup_outlives_the_hang_up(panel):
    panel.script({"wait_for": "go"})
    command = ["sh", "-c", 'trap "" HUP; exec "$@"', "sh", *COMMAND, "ask", "q"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        wait_until(panel.calls)
        process.send_signal(signal.SIGHUP)
        panel.release("go")
    assert process.returncode == 0
