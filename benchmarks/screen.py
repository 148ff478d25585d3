"""How fast the run screen answers a key, and what it costs, in a real pseudo-terminal. Linux only.

python benchmarks/screen.py [--seats 16] [--rate 200] [--seconds 15]
"""

import argparse
import json
import os
import re
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pexpect

PARAGRAPH = "Keep **sessions** in `Postgres` until load says otherwise. " * 5 + "\n\n- one\n- two\n\n"
CHUNK = 5
NODE = f"""
import os, sys, time
sys.stdin.read()
rate, seconds = map(int, sys.argv[1:])
text, began = {PARAGRAPH!r} * 1000, time.monotonic()
for n in range(rate * seconds):
    os.write(1, text[n * {CHUNK} : (n + 1) * {CHUNK}].encode())
    time.sleep(max(0, began + n / rate - time.monotonic()))
"""


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def drain(child, seconds):
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        with suppress(pexpect.TIMEOUT):
            child.read_nonblocking(1 << 16, left)


def share_of_a_core(child, seconds):
    before = cpu_seconds(child.pid)
    drain(child, seconds)
    return (cpu_seconds(child.pid) - before) / seconds


def wait_for(child, pattern):
    seen = b""
    while not re.search(pattern, seen):
        seen = seen[-200:] + child.read_nonblocking(1 << 16, 120)


def key_to_frame(child, seconds):
    """From writing j or k until the roster's cursor is drawn on the other seat."""
    times, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        key, seat = ("k", b"n00") if len(times) % 2 else ("j", b"n01")
        began = time.perf_counter()
        child.send(key)
        wait_for(child, "▌".encode() + rb"(?:\x1b\[[0-9;]*m)*" + seat)
        times.append(1000 * (time.perf_counter() - began))
        drain(child, 0.03)
    return sorted(times)


def start(home, seats, rate, seconds):
    names = [f"n{number:02}" for number in range(seats)]
    command = json.dumps([sys.executable, "-I", "-S", "-c", NODE, str(rate), str(seconds)])
    tables = (f'[[node]]\nname = "{name}"\nfamily = "{name}"\ncommand = {command}\n' for name in names)
    (home / "config.toml").write_text("".join(tables))
    env = {"HOME": str(home), "TERM": "xterm-256color", "LANG": "C.UTF-8", "SWARM_TUI_HOME": str(home)}
    env["SWARM_TUI_CONFIG"] = str(home / "config.toml")
    arguments = ["-m", "swarm_tui", "debate", "Redis or Postgres?", "-a", ",".join(names)]
    child = pexpect.spawn(sys.executable, arguments, env=env, dimensions=(48, 160))
    child.delaybeforesend = None
    return child


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("seats", 16), ("rate", 200), ("seconds", 15)):
        parser.add_argument(f"--{name}", type=int, default=default)
    wanted = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        child = start(Path(folder), wanted.seats, wanted.rate, wanted.seconds)
        try:
            wait_for(child, b"writing")
            drain(child, 1)
            streaming = share_of_a_core(child, wanted.seconds * 0.2)
            times = key_to_frame(child, wanted.seconds * 0.6)
            wait_for(child, b"answered in")
            drain(child, 3)
            child.send("i")
            wait_for(child, b"HELD")
            drain(child, 2)
            held = share_of_a_core(child, 5)
        finally:
            child.close(force=True)
        events = map(json.loads, next(Path(folder).glob("runs/*/journal.jsonl")).read_text().splitlines())
        replies = [each["reply"] for each in events if each["type"] == "call_ended" and not each["failure"]]
    sent = (PARAGRAPH * 1000)[: wanted.rate * wanted.seconds * CHUNK].strip()
    print(f"{wanted.seats} seats at {wanted.rate} chunks a second each, 160x48")
    p99 = times[int(0.99 * len(times))]
    print(f"key to frame: median {statistics.median(times):.0f} ms, p99 {p99:.0f} ms, of {len(times)} keys")
    print(f"share of a core: {streaming:.1%} streaming, {held:.1%} held")
    print(f"whole replies: {replies.count(sent)} of {len(replies)}")


if __name__ == "__main__":
    main()
