"""What a review's preflight costs on a large change, and what a second review sends.

Run `python benchmarks/review.py`, with `--beside PYTHON` to measure another installed version too.
Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

MOST_TIMES_GIT_DIFF, MOST_SHARE_AFTER_A_FIX = 10, 0.2

NODE = """
import json, os, re, sys
prompt = sys.stdin.read()
with open(sys.argv[1], "a") as log:
    print(len(prompt.encode()), file=log)
if os.environ["SWARM_ROLE"] == "finder":
    bugs = re.findall(r"(\\d+) \\+ +return total / 0  # (\\S+)", prompt) * (os.environ["SWARM_NODE"] == "a")
    found = [{"file": file, "line": line, "severity": "high", "title": "Divides by 0"} for line, file in bugs]
    print(json.dumps({"findings": found}))
else:
    ids = re.search("one check for each of (.*):", prompt)[1].split(", ")
    verdict = "confirm" if re.search(r"\\+ +return total / 0", prompt) else "fixed"
    print(json.dumps({"checks": [{"id": id, "verdict": verdict} for id in ids]}))
"""
TIMED_PREFLIGHT = """
import gc, time
from swarm_tui.launch import plan
try:
    from swarm_tui.launch.run_options import RunOptions
except ImportError:
    from swarm_tui.launch.wishes import Wishes as RunOptions
gc.set_threshold(200_000)  # as the command does
protocol = plan.load_protocol("review")
began = time.perf_counter()
plan.plan_run(protocol, "", {}, RunOptions())
print(time.perf_counter() - began)
"""


def module(number: int, changed: bool) -> str:
    """Twelve functions, of which the change rewrites one. Each module calls the one before it."""
    functions = [
        f"def step_{number}_{each}(rows):\n    total = step_{max(0, number - 1)}_{each}(rows)\n"
        f"    return total {'* 2' if changed and each == 6 else '+ 1'}\n"
        for each in range(12)
    ]
    return "\n\n".join(functions)


class Scene:
    def __init__(self, folder: Path, files: int) -> None:
        self.folder, self.repository, self.log = folder, folder / "repository", folder / "bytes"
        (self.repository / "src").mkdir(parents=True)
        (folder / "node.py").write_text(NODE)
        command = json.dumps([sys.executable, str(folder / "node.py"), str(self.log)])
        nodes = (f'[[node]]\nname = "{name}"\nfamily = "{name}"\ncommand = {command}\n' for name in "abc")
        (folder / "config.toml").write_text("\n".join(nodes))
        self.git("init", "-b", "main")
        for changed in (False, True):
            for number in range(files):
                (self.repository / f"src/m{number}.py").write_text(module(number, changed))
            self.git("add", ".")
            self.git("commit", "-m", "Double the totals" if changed else "Start")
            self.git("checkout", "-B", "feature")

    def run(self, *command: str) -> str:
        env = {"PATH": os.defpath, "HOME": str(self.folder), "SWARM_TUI_LOCAL_SERVERS": ""}
        env |= {
            "SWARM_TUI_HOME": str(self.folder / "data"),
            "SWARM_TUI_CONFIG": str(self.folder / "config.toml"),
        }
        done = subprocess.run(command, cwd=self.repository, env=env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def git(self, *arguments: str) -> None:
        self.run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "gc.auto=0", *arguments)

    def git_diff_seconds(self) -> float:
        began = time.perf_counter()
        self.git("diff", "-U25", "main")
        return time.perf_counter() - began

    def bytes_sent(self, python: str) -> int:
        self.log.write_text("")
        self.run(python, "-m", "swarm_tui", "review")
        return sum(map(int, self.log.read_text().split()))


def three_reviews(python: str) -> tuple[int, int, int]:
    with TemporaryDirectory() as folder:
        scene = Scene(Path(folder), 40)
        file = scene.repository / "src/m7.py"
        file.write_text(module(7, True).replace("* 2", "/ 0  # src/m7.py"))
        first = scene.bytes_sent(python)
        file.write_text(module(7, True))
        return first, scene.bytes_sent(python), scene.bytes_sent(python)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", metavar="PYTHON")
    beside = parser.parse_args().beside
    pythons = {"this": sys.executable} | ({"beside": beside} if beside else {})

    print("| 40 files | first review | after a one-file fix | unchanged |\n|---|--:|--:|--:|")
    sent = {name: three_reviews(python) for name, python in pythons.items()}
    for name, (first, second, third) in sent.items():
        print(f"| {name} | {first:,} B | {second:,} B ({second / first:.0%}) | {third:,} B |", flush=True)

    print("\n| 1,900 files | preflight | one git diff | ratio |\n|---|--:|--:|--:|")
    ratios = {}
    with TemporaryDirectory() as folder:
        scene = Scene(Path(folder), 1_900)
        for name, python in pythons.items():
            pairs = [
                (float(scene.run(python, "-c", TIMED_PREFLIGHT)), scene.git_diff_seconds()) for _ in range(5)
            ]
            preflight, diff = map(statistics.median, zip(*pairs, strict=True))
            ratios[name] = preflight / diff
            print(f"| {name} | {preflight:.2f} s | {diff:.2f} s | {ratios[name]:.1f} |", flush=True)
    first, second, third = sent["this"]
    return int(ratios["this"] > MOST_TIMES_GIT_DIFF or second > first * MOST_SHARE_AFTER_A_FIX or third > 0)


if __name__ == "__main__":
    sys.exit(main())
