"""How the library scales with the number of runs, and with the length of one. Linux only.

python benchmarks/library.py [--runs 5000] [--events 100000]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import count, islice
from pathlib import Path

from swarm_tui.domain import events as ev
from swarm_tui.domain.facts import Item, Result
from swarm_tui.domain.journal_lines import encode_journal
from swarm_tui.domain.node import NodeInfo
from swarm_tui.domain.seat import Seat
from swarm_tui.domain.setup import Setup
from swarm_tui.domain.usage import Usage

SEATS = ("alpha", "beta", "gamma")
VOCABULARY = [f"w{number}x" for number in range(20_000)]
FEW_RUNS, REPEATS = 50, 9
# `cache` is in every run, and `needle` in five whatever the library's size.
COMMANDS = (
    "list --limit 50",
    "list",
    "list --json",
    "search needle --json",
    "search cache --limit 20",
    "search cache --json",
)
OPEN_AND_SEEK = """
import json, random, sys, time
from pathlib import Path
from swarm_tui.host.collector import loading_many_objects
from swarm_tui.library.reading import Reading
from swarm_tui.library.timeline import Timeline

def memory(name):
    return next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith(name)) / 1024

Reading.begin(Path(sys.argv[1]))
before, began = memory("VmRSS"), time.process_time()
with loading_many_objects():  # as the screen does
    timeline = Timeline(Path(sys.argv[1]))
opened, held, seeks = time.process_time() - began, memory("VmHWM") - before, []
for index in random.Random(1).sample(range(timeline.last), 100):
    began = time.process_time()
    timeline.state_at(index)
    seeks.append(time.process_time() - began)
print(json.dumps([opened, sorted(seeks)[50], max(seeks), held]))
"""


def debate(question, words, chance):
    """A debate's events, for as many rounds as are taken. Each call adds a step and an item to the state."""
    nodes = tuple(NodeInfo(name=name, kind="command") for name in SEATS)
    setup = Setup(question=question, nodes=nodes, lead=nodes[0])
    yield ev.RunStarted(id="", protocol="debate", protocol_version=1, options={}, setup=setup, at=time.time())
    yield from (ev.Seated(seat=Seat(id=name, node=name)) for name in SEATS)
    for number in count(1):
        for seat in SEATS:
            step, reply = f"r{number}/{seat}", "cache " + " ".join(chance.choices(VOCABULARY, k=words))
            yield ev.CallStarted(step=step, seat=seat, node=seat, role="advisor", round=number)
            yield ev.CallEnded(step=step, family=seat, prompt=reply * 2, reply=reply, usage=Usage())
            yield ev.Recorded(key=step, facts=(Item(pane="frontier", id=step, text=reply[:60], under=seat),))
        yield ev.GateReached(name=f"r{number}", title=f"after round {number}", after=number)
        yield ev.GatePassed(name=f"r{number}")


def save(folder, events):
    folder.mkdir(parents=True)
    ending = (
        ev.Recorded(key="result", facts=(Result(outcome={}, report="Use a cache."),)),
        ev.RunEnded(status="done"),
    )
    with (folder / "journal.jsonl").open("wb") as journal:
        journal.writelines(encode_journal([*events, *ending]))
    return folder


def processor_seconds(home, command):
    """Of the whole process, start-up included. On a busy machine this is steadier than the clock."""
    environment = {"HOME": str(home), "SWARM_TUI_HOME": str(home)}
    arguments = [sys.executable, "-m", "swarm_tui", *command.split()]
    child = subprocess.Popen(arguments, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime


def many_runs(root, runs):
    homes, chance = [root / "few", root / "many"], random.Random(1)
    for home, size in zip(homes, (FEW_RUNS, runs), strict=True):
        for number in range(1, size + 1):
            question = f"Should service {number} keep its sessions in a cache? {'needle' * (number <= 5)}"
            save(
                home / "runs" / f"{number:03}-should-service-keep", islice(debate(question, 200, chance), 26)
            )
        print(f"Building the index of {size:,} runs, once: {processor_seconds(home, 'list'):.2f} s")
    for command in COMMANDS:
        pairs = [[processor_seconds(home, command) for home in homes] for _ in range(REPEATS)]
        few, many = (min(times) for times in zip(*pairs, strict=True))
        print(f"{command:<24} {few:.3f} s on {FEW_RUNS}, {many:.3f} s on {runs:,}: {many / few:.2f}×")


def long_run(root, events):
    sizes = (events // 10, events)
    folders = [save(root / str(size), islice(debate("Why?", 40, random.Random(1)), size)) for size in sizes]
    trials = [
        [json.loads(subprocess.check_output([sys.executable, "-c", OPEN_AND_SEEK, each])) for each in folders]
        for _ in range(3)
    ]
    short, long = ([min(each) for each in zip(*runs, strict=True)] for runs in zip(*trials, strict=True))
    for size, folder, (opened, usual, slowest, held) in zip(sizes, folders, (short, long), strict=True):
        mib = (folder / "journal.jsonl").stat().st_size / 2**20
        print(
            f"{size:,} events ({mib:.0f} MiB): opens in {opened:.2f} s "
            f"and {held:.0f} MiB; a seek takes {usual * 1000:.0f} ms, and at most {slowest * 1000:.0f} ms"
        )
    print(f"Ten times the events: {long[0] / short[0]:.1f}× the time, {long[3] / short[3]:.1f}× the memory")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5000, help="0 leaves this part out")
    parser.add_argument("--events", type=int, default=100_000, help="0 leaves this part out")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.events:
            long_run(Path(scratch), given.events)
        if given.runs:
            many_runs(Path(scratch), given.runs)
