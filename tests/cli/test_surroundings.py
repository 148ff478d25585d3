"""The command under the streams, signals and folders that scripts really give it."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.scripted import COMMAND, swarm_tui, wait_until


def through_a_shell(script, *arguments):
    return subprocess.run(
        ["sh", "-c", script, "sh", *COMMAND, *arguments], capture_output=True, text=True, check=False
    )


@pytest.mark.slow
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


def test_a_current_folder_that_was_deleted_is_named(panel):
    Path.cwd().rmdir()
    assert "current folder is gone" in swarm_tui("ask", "q", fresh=True).refusal


@pytest.mark.parametrize("flag", ["-c", "--explore"])
def test_a_folder_whose_name_is_not_utf8_is_refused_before_a_run_is_made(panel, home, flag):
    folder = Path(os.fsdecode(b"caf\xe9"))
    try:
        folder.mkdir()
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    (folder / "menu.txt").write_text("tea")
    assert "is not UTF-8" in swarm_tui("ask", "q", flag, folder).refusal
    assert not (home / "data" / "runs").exists()


@pytest.mark.parametrize(
    "arguments", [["eval", "~no-such-user/q"], ["personas", "--personas", "~no-such-user"]]
)
def test_a_tilde_that_names_no_user_is_part_of_the_path(panel, arguments):
    assert "~no-such-user" in swarm_tui(*arguments).refusal


def test_an_option_in_another_encoding_still_reaches_the_seats(panel):
    assert swarm_tui("debate", "q", "--goal", os.fsdecode(b"caf\xe9 owners")).status == 0
    assert " owners" in panel.prompt("r1/alpha")
