"""How near eight tasks with uneven latencies come to their longest chain of calls.

The nodes are real subprocesses, so their start-up counts against us.
"""

import json
import os
import sys
import tempfile
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.support.scripted import Panel, swarm_tui
from tests.swarm.replies import PASS, REVISE, SMOOTH, plan, task

TARGET = 1.05
# By task: the seconds that each of its calls takes, and what it depends on.
TASKS = {
    "t1": (1.0, ()),
    "t2": (4.0, ()),
    "t3": (2.0, ()),
    "t4": (4.0, ("t1",)),
    "t5": (1.0, ("t2",)),
    "t6": (1.5, ("t1", "t3")),
    "t7": (2.0, ("t4", "t6")),
    "t8": (1.5, ("t5",)),
}
FIXED_ONCE = "t6"


def rules():
    yield plan(*(task(name, *needs) for name, (_, needs) in TASKS.items()))
    for name, (seconds, _) in TASKS.items():
        first_verdict = REVISE if name == FIXED_ONCE else PASS
        yield {"step": f"p3/{name}/*/select", "say": {"choice": 1}, "delay": seconds}
        yield {"step": f"p3/{name}/breaker/1/*", "say": first_verdict, "delay": seconds}
        yield {"step": f"p3/{name}/breaker/*", "say": PASS, "delay": seconds}
        yield {"step": f"p3/{name}/*", "delay": seconds}
    yield from SMOOTH


def own_seconds(name):
    return TASKS[name][0] * (6 if name == FIXED_ONCE else 3)  # make, select and break, once or twice


@cache
def chain_seconds(name):
    return own_seconds(name) + max(map(chain_seconds, TASKS[name][1]), default=0)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        panel = Panel(Path(scratch) / "panel")
        panel.script(*rules())
        os.environ |= {"HOME": scratch, "SWARM_TUI_HOME": scratch, "SWARM_TUI_CONFIG": str(panel.config)}
        done = swarm_tui("swarm", "Eight tasks", "--domain", "code", "--json")
        assert done.status == 0, done.stderr
        events = [json.loads(line) for line in (done.folder / "journal.jsonl").read_text().splitlines()]
    began = next(
        event["at"] for event in events if event["type"] == "gate_passed" and event["name"] == "plan"
    )
    ended = max(event["at"] for event in events if fnmatchcase(event.get("step", ""), "p3/t*"))
    chain, in_turn = max(map(chain_seconds, TASKS)), sum(map(own_seconds, TASKS))
    ratio = (ended - began) / chain
    print(f"tasks took {ended - began:.2f} s; longest chain {chain:.2f} s; one after another {in_turn:.2f} s")
    print(f"{ratio:.3f} times the chain; the target is {TARGET}")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
