"""What the check of an honest patch costs, beside the bare command.

python benchmarks/check_cost.py PROJECT SOURCE_FILE COMMAND

The patch adds a comment to SOURCE_FILE. The run on the untouched tree, which a swarm makes once, is left out.
"""

import asyncio
import statistics
import subprocess
import sys
import time
from pathlib import Path

from swarm_tui.domain.commands import Command, Job
from swarm_tui.runner.running import Runner
from swarm_tui.runner.sandboxes import find_sandbox
from swarm_tui.runner.settings import SandboxSettings

TARGET, TRIES = 1.2, 11


async def main(project, source, command):
    root = Path(project).resolve()
    first = "".join(f" {line}" for line in (root / source).read_text().splitlines(keepends=True)[:3])
    edit = f"--- a/{source}\n+++ b/{source}\n@@ -1,3 +1,4 @@\n+# a comment\n{first}"
    runner = Runner(Command(command), find_sandbox(), SandboxSettings())
    baseline = await runner.run(Job(folder=str(root)))
    files = baseline.tests.files if baseline.tests else ()
    job = Job(folder=str(root), replies=(edit,), keep_tests=True, test_files=files)
    bare, checked = [], []
    for _ in range(TRIES):
        began = time.perf_counter()
        subprocess.run(command, shell=True, cwd=root, capture_output=True, check=True)
        between = time.perf_counter()
        ran = await runner.run(job)
        assert ran.passed and not ran.kept, ran
        assert not (ran.tests and ran.tests.not_passing(baseline.tests))
        bare.append(between - began)
        checked.append(time.perf_counter() - between)
    bare, checked = statistics.median(bare), statistics.median(checked)
    print(f"the check {ran.ending}")
    print(f"bare {bare:.2f} s, checked {checked:.2f} s: {checked / bare:.2f} times; the target is {TARGET}")
    return int(checked > TARGET * bare)


if __name__ == "__main__":
    sys.exit(asyncio.run(main(*sys.argv[1:])))
