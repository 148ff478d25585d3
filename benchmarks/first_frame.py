"""From the process's start to its first frame in a pseudo-terminal, beside a bare Textual app. Linux only.

python benchmarks/first_frame.py [--beside CHECKOUT] [--times 9] [--events 100000]
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

from library import debate, save
from screen import add_beside, configure, cpu_seconds, spawn, trees, wait_for

from swarm_tui.domain.events import encode_event
from swarm_tui.library.reading import load_state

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
    "home, filled in": (OURS, b"A quick one"),
    "the launch form": ((*OURS, "debate"), b"More options"),
    "a new run": ((*OURS, "debate", "A slow one?"), b"A slow one"),
    "a saved run": ((*OURS, "open", "1"), b"A quick one"),
}


def first_frame(python, home, arguments, words):
    began = time.perf_counter()
    with spawn(home, *arguments, python=python) as child:
        wait_for(child, words)
        return time.perf_counter() - began, cpu_seconds(child.pid)


def prepare(python, home):
    """A library of one run, saved by the tree that is going to open it."""
    home.mkdir()
    configure(home, 3, json.dumps(NODE))
    env = {"HOME": str(home), "SWARM_TUI_HOME": str(home), "SWARM_TUI_CONFIG": str(home / "config.toml")}
    subprocess.run([python, *OURS, "ask", "A quick one?"], env=env, cwd=home, check=True, capture_output=True)


def long_run(folder, length):
    """In format 1, which every tree can read."""
    start, *events = islice(debate("A long one?", 40, random.Random(1)), length)
    save(folder, [start.model_copy(update={"format": 1}), *events])
    whole_lines = map(encode_event, load_state(folder).events)
    (folder / "journal.jsonl").write_bytes(b"".join(whole_lines))
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_beside(parser)
    parser.add_argument("--times", type=int, default=9)
    parser.add_argument("--events", type=int, default=100_000, help="of the long run; 0 leaves it out")
    given, taken = parser.parse_args(), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        homes = {tree: Path(folder, str(number)) for number, tree in enumerate(trees(given))}
        programs = dict(PROGRAMS)
        for tree, python in trees(given).items():
            prepare(python, homes[tree])
        if given.events:
            opening = (*OURS, "open", str(long_run(Path(folder, "long"), given.events)))
            programs[f"{given.events:,} events"] = opening, b"Use a cache"  # its answer
        for _ in range(given.times):
            for name, program in programs.items():
                for tree, python in trees(given).items():
                    taken[name, tree].append(first_frame(python, homes[tree], *program))
    print(f"medians of {given.times}, taken in turn, at load {os.getloadavg()[0]:.1f}")
    medians = {name: [*map(statistics.median, zip(*each, strict=True))] for name, each in taken.items()}
    for (name, tree), (wall, cpu) in medians.items():
        bare_wall, bare_cpu = medians["bare Textual", tree]
        figures = f"wall {wall:.2f} s, {wall / bare_wall:.2f}x; CPU {cpu:.2f} s, {cpu / bare_cpu:.2f}x"
        print(f"{name:<16} {tree:<10} {figures}")


if __name__ == "__main__":
    main()
