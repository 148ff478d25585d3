"""A config of scripted subprocess nodes, and the real command to run against it."""

import asyncio
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from tests.support import scripted_node, warm

COMMAND = [sys.executable, "-m", "swarm_tui"]
PATIENCE = float(os.environ.get("PYTEST_PATIENCE", 60))
"""Seconds until a wait fails. Set it lower to see failures sooner."""
FAMILIES = {"alpha": "anthropic", "beta": "openai", "gamma": "google", "delta": "meta"}


@dataclass
class Finished:
    status: int
    stdout: str
    stderr: str

    @property
    def result(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)

    @property
    def folder(self):
        return Path(self.result["dir"])

    @property
    def refusal(self):
        """The one line that bad input gets."""
        assert (self.status, self.stdout, self.stderr.count("\n")) == (2, "", 1), self
        return self.stderr


def swarm_tui(*arguments, stdin=b"", fresh=False):
    """Run the real command, forked from a warm process.

    `fresh=True` starts a new interpreter, which costs about a second more. So does a test that has set a
    variable that Python reads at start-up, such as PYTHONPATH.
    """
    arguments = [str(argument) for argument in arguments]
    if fresh or not warm.can_run():
        done = subprocess.run([*COMMAND, *arguments], input=stdin, capture_output=True, check=False)
    else:
        done = warm.run(arguments, stdin)
    assert b"Traceback" not in done.stderr and b"hit a bug" not in done.stderr, (
        done.stderr.decode() + crash_logs()
    )
    return Finished(done.returncode, done.stdout.decode(), done.stderr.decode())


def crash_logs():
    return "".join(log.read_text() for log in Path(os.environ["SWARM_TUI_HOME"]).glob("crashes/*"))


class Panel:
    """The `panel` fixture: alpha, beta and gamma, of three families, all answering soundly."""

    def __init__(self, folder):
        self.folder = folder
        self.config = folder / "config.toml"
        folder.mkdir()
        self.configure("alpha", "beta", "gamma")
        self.script()

    def configure(self, *names, extra="", **keys_by_node):
        """Write the config anew. `beta={"timeout": 1}` adds keys to a node, and None removes one."""
        command = [sys.executable, "-I", "-S", scripted_node.__file__, str(self.folder)]
        lines = []
        for name in names:
            table = {
                "name": name,
                "family": FAMILIES.get(name),
                "command": command,
                **keys_by_node.get(name, {}),
            }
            lines += [
                "[[node]]",
                *(f"{key} = {json.dumps(each)}" for key, each in table.items() if each is not None),
            ]
        self.config.write_text("\n".join([*lines, extra]))

    def script(self, *rules):
        """See scripted_node.py for what a rule can say."""
        draft = self.folder / "script.draft"
        draft.write_text(json.dumps(rules))
        draft.replace(self.folder / "script.json")

    def release(self, name):
        (self.folder / name).touch()

    def calls(self, **wanted):
        calls = scripted_node.read_calls(self.folder)
        return [call for call in calls if all(call[key] == value for key, value in wanted.items())]

    def steps(self, **wanted):
        return sorted(call["step"] for call in self.calls(**wanted))

    def prompt(self, step):
        return self.calls(step=step)[-1]["prompt"]


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False)
    return not state.stdout.strip() or state.stdout.strip().startswith("Z")


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.01)


async def eventually(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        await asyncio.sleep(0.01)
