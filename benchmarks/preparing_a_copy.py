"""How long a copy of a 20,000-file repository takes, beside `git status`.

A copy is timed whole: it is prepared, `true` is run on it in the sandbox, and it is removed.
"""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import AsyncMock, patch

from swarm_tui.domain.commands import Command, Job
from swarm_tui.runner.running import Runner
from swarm_tui.runner.sandboxes import find_sandbox
from swarm_tui.runner.settings import SandboxSettings

TARGET, FOLDERS, FILES_A_FOLDER = 10, 200, 100
EDIT = "--- a/d0/f0.py\n+++ b/d0/f0.py\n@@\n-x = 0\n+x = 1"


def seconds(action, tries):
    def once():
        began = time.perf_counter()
        action()
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(tries))


def main():
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve()

        def git(*arguments):
            settings = ("-c", "user.name=b", "-c", "user.email=b@example.com", "-c", "gc.auto=0")
            subprocess.run(["git", *settings, *arguments], cwd=root, capture_output=True, check=True)

        def copy(revision=None):
            runner = Runner(
                Command("true"), sandbox, SandboxSettings()
            )  # a new one, which has to probe again
            assert asyncio.run(runner.run(Job(folder=str(root), replies=(EDIT,), revision=revision))).passed

        for folder in range(FOLDERS):
            (root / f"d{folder}").mkdir()
            for file in range(FILES_A_FOLDER):
                (root / f"d{folder}" / f"f{file}.py").write_text(f"x = {file}\n" + "# filler\n" * 200)
        for arguments in (("init",), ("add", "."), ("commit", "-m", "all")):
            git(*arguments)
        time.sleep(1)  # git reads every file that is as new as its index
        git("status")
        sandbox = find_sandbox()
        status = seconds(lambda: git("status"), 9)
        times = {"an overlay": seconds(copy, 9), "an overlay of a commit": seconds(lambda: copy("HEAD"), 9)}
        worst = max(times.values())
        with patch.object(Runner, "_can_overlay", AsyncMock(return_value=False)):
            times["a whole copy"] = seconds(copy, 1)
    print(f"{'git status':24} {status * 1000:6.0f} ms")
    for what, taken in times.items():
        print(f"{what:24} {taken * 1000:6.0f} ms, {taken / status:.1f} times as long")
    print(f"the target for an overlay is {TARGET}")
    return int(worst > TARGET * status)


if __name__ == "__main__":
    sys.exit(main())
