"""A bug in us, here planted through a plug-in."""

import re
import subprocess
from pathlib import Path

from tests.support.scripted import COMMAND

BUGGY = """
import os
from dataclasses import replace
from swarm_tui.protocols.debate import PROTOCOL as DEBATE

async def flow(run, options):
    await DEBATE.flow(run, options)
    local_secret = "a local " + "variable"
    raise RuntimeError("lost with " + os.environ["ACME_API_KEY"])

PROTOCOL = replace(DEBATE, name="buggy", flow=flow)
"""


def test_a_bug_ends_in_a_short_message_a_log_without_secrets_and_the_way_to_resume(panel, monkeypatch):
    Path("buggy.py").write_text(BUGGY)
    Path("buggy-1.dist-info").mkdir()
    Path("buggy-1.dist-info/METADATA").write_text("Name: buggy\nVersion: 1\n")
    Path("buggy-1.dist-info/entry_points.txt").write_text("[swarm_tui.protocols]\nbuggy = buggy:PROTOCOL\n")
    monkeypatch.setenv("ACME_API_KEY", "hunter2-hunter2")
    done = subprocess.run([*COMMAND, "buggy", "Redis?"], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert done.stderr.endswith("swarm-tui resume 001-redis\n")
    log = Path(re.search(r"The details are in (.+)", done.stderr)[1]).read_text()
    assert "RuntimeError: lost with [masked]" in log
    assert "a local variable" not in log
    assert "hunter2" not in log + done.stderr
