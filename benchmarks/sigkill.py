"""Kills real runs at seeded random moments, and checks every promise after each kill.

python benchmarks/sigkill.py [KILLS]
"""

import os
import random
import sys
import tempfile
import time
from collections import Counter
from itertools import cycle
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from tests.durability.killing import Stage
from tests.durability.scenes import SCENES
from tests.support.scripted import Panel


def main(wanted):
    dice, kills, runs, began = random.Random(1), Counter(), 0, time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"HOME": scratch, "SWARM_TUI_HOME": scratch}
        stages = {}
        for name in cycle(SCENES):
            project = Path(scratch, name)
            project.mkdir(exist_ok=True)
            os.chdir(project)
            os.environ["SWARM_TUI_CONFIG"] = str(Path(scratch, f"{name}-panel", "config.toml"))
            stages[name] = stages.get(name) or Stage.set_up(
                SCENES[name], Panel(Path(scratch, f"{name}-panel"))
            )
            kills[name] += stages[name].kill_until_done(dice, wanted - kills.total())
            runs += 1
            print(f"{kills.total()} kills", end="\r", file=sys.stderr)
            if kills.total() >= wanted:
                break
    print(f"{kills.total()} kills in {runs} runs, {time.monotonic() - began:.0f} s: {dict(kills)}")
    print("No outcome differed, no finished call was made again, and no node outlived a kill by 5 s.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
