"""The bytes that a swarm sends for six one-file tasks in a folder of 14 files, beside an earlier release.

usage: swarm_bytes.py PATH, where PATH is that release's `swarm-tui`. Both get the same scripted replies.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
from tests.support.scripted import COMMAND, Panel  # noqa: E402
from tests.swarm.replies import SMOOTH, diff, plan, task  # noqa: E402

TARGET, FILES, TASKS = 0.5, 14, 6
WORDS = "It is a reply of the length that models write, and says nothing else. " * 20


def rules(names):
    yield plan(*(task(f"t{number}") | {"files": [name]} for number, name in enumerate(names[:TASKS])))
    for number, name in enumerate(names[:TASKS]):
        for node in ("alpha", "beta", "gamma"):  # candidates differ, so that `select` is still called
            edit = diff(name, f"-# {name}", f"+# changed by {node}")
            yield {"step": f"p3/t{number}/*", "role": "maker", "node": node, "say": f"{WORDS}\n\n{edit}"}
    yield from SMOOTH
    yield {"say": WORDS}


def sent(command):
    with tempfile.TemporaryDirectory() as scratch:
        (project := Path(scratch, "project")).mkdir()
        sources = sorted((ROOT / "swarm_tui" / "domain").glob("[a-z]*.py"))[:FILES]
        for source in sources:
            (project / source.name).write_text(f"# {source.name}\n{source.read_text()}")
        panel = Panel(Path(scratch) / "panel")
        panel.script(*rules([source.name for source in sources]))
        env = {"HOME": scratch, "PATH": os.defpath, "SWARM_TUI_CONFIG": str(panel.config)}
        arguments = ["swarm", "Six changes", "--domain", "code", "-c", ".", "--json"]
        subprocess.run([*command, *arguments], cwd=project, env=env, capture_output=True, check=True)
        folder = sum(path.stat().st_size for path in project.iterdir())
        return folder, [len(call["prompt"].encode()) for call in panel.calls()]


def main():
    (folder, before), (_, now) = sent([os.path.abspath(sys.argv[1])]), sent(COMMAND)
    print(f"the folder has {folder:,} bytes")
    for name, sizes in (("the release", before), ("this version", now)):
        print(f"{name:12} {len(sizes)} calls, {sum(sizes):,} bytes")
    print(f"{sum(now) / sum(before):.2f} times the bytes; the target is {TARGET}")
    return int(sum(now) > TARGET * sum(before))


if __name__ == "__main__":
    sys.exit(main())
