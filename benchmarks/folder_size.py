"""The size of a run's folder over the size of its context and replies, and the time that opening it takes.

python benchmarks/folder_size.py [KB of context] [KB in each prose reply]

To measure another version beside it, run this file with that version's Python.
"""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path

import swarm_tui
from swarm_tui.launch.running import folder_of
from swarm_tui.library.reading import read_journal

# The scenes come from the version that is measured, and the long run from this one.
sys.path += [
    str(Path(swarm_tui.__file__).parent.parent),
    str(Path(__file__).resolve().parents[1] / "tests/durability"),
]
from long_runs import SCENES, long_run


def main(context_kb=2000, reply_kb=4):
    for protocol in SCENES:
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as project:
            os.environ |= {"HOME": home, "SWARM_TUI_HOME": home}
            os.chdir(project)
            began = time.process_time()
            session, calls, ratio = asyncio.run(long_run(protocol, context_kb * 1000, reply_kb * 1000))
            ran = time.process_time()
            read_journal(folder_of(session))
            opened = time.process_time()
            megabytes = session.journal.file.path.stat().st_size / 1e6
            print(
                f"{protocol:<11}{len(calls):>4} calls {ratio:5.1f}×   journal {megabytes:6.2f} MB   "
                f"runs in {ran - began:.2f} s, opens in {opened - ran:.3f} s"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
