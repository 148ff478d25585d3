"""From the process's start to its first frame in a pseudo-terminal, beside a bare Textual app. Linux only.

python benchmarks/first_frame.py [--times 9] [--events 100000]
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

from library import debate, save
from screen import configure, cpu_seconds, spawn, wait_for

BARE = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("first frame")

Bare().run()
"""
NODE = [
    "/bin/sh",
    "-c",
    '/bin/cat >/dev/null; case $SWARM_RUN in *slow*) /bin/sleep 9;; esac; echo "POSITION: no"',
]
OURS = ("-m", "swarm_tui")
# Each with words that show only when the screen has its content, and not just its frames.
PROGRAMS = {
    "bare Textual": (("-c", BARE), b"first frame"),
    "home": (OURS, b"dialectic"),
    "the launch form": ((*OURS, "debate"), b"More options"),
    "a new run": ((*OURS, "debate", "A slow one?"), b"A slow one"),
    "a saved run": ((*OURS, "open", "1"), b"A quick one"),
}


def first_frame(home, arguments, words):
    began = time.perf_counter()
    with spawn(home, *arguments) as child:
        wait_for(child, words)
        return time.perf_counter() - began, cpu_seconds(child.pid)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=9)
    parser.add_argument("--events", type=int, default=100_000, help="of the long run; 0 leaves it out")
    given, programs = parser.parse_args(), dict(PROGRAMS)
    times, taken = given.times, defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        configure(home, 3, json.dumps(NODE))
        env = {"HOME": folder, "SWARM_TUI_HOME": folder, "SWARM_TUI_CONFIG": str(home / "config.toml")}
        subprocess.run(
            [sys.executable, *OURS, "ask", "A quick one?"], env=env, check=True, capture_output=True
        )
        if given.events:
            events = islice(debate("A long one?", 40, random.Random(1)), given.events)
            programs[f"{given.events:,} events"] = (
                (*OURS, "open", str(save(home / "long", events))),
                b"A long one",
            )
        for _ in range(times):
            for name, (arguments, words) in programs.items():
                taken[name].append(first_frame(home, arguments, words))
    print(f"medians of {times}, taken in turn, at load {os.getloadavg()[0]:.1f}")
    medians = {name: [*map(statistics.median, zip(*each, strict=True))] for name, each in taken.items()}
    bare_wall, bare_cpu = medians["bare Textual"]
    for name, (wall, cpu) in medians.items():
        print(
            f"{name:<16} wall {wall:.2f} s, {wall / bare_wall:.2f}x; CPU {cpu:.2f} s, {cpu / bare_cpu:.2f}x"
        )


if __name__ == "__main__":
    main()
