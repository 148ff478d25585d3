"""Both sides of masking: the made-up secrets that are caught, and the lines that change in real repositories.

python benchmarks/masking.py [--show] [FOLDER …]
"""

import argparse
import sys
import time
from pathlib import Path

from swarm_tui import limits
from swarm_tui.host.project import Project
from swarm_tui.text.decoding import decode_text
from swarm_tui.text.masking import mask_and_count
from swarm_tui.text.secret_paths import holds_secrets

sys.path.append(str(Path(__file__).resolve().parent.parent))
from tests.context.made_up_secrets import BEGIN, END, SECRETS, UNMARKED

HARD_TEXTS = (
    "password=",
    'token="a',
    "a://b:c",
    "curl ",
    f"{BEGIN}\n",
    f"{'A' * 64}\n{END}",
    "Bearer a",
    "sk-",
)


def caught():
    cases = SECRETS + UNMARKED
    found = sum(
        value not in mask_and_count(text.replace("§", value), (), name)[0] for name, text, value in cases
    )
    print(f"Made-up secrets: {found} of {len(cases)} masked")


def changed(folder, show):
    lines = differing = size = seconds = 0
    for path in (folder.resolve() / name for name in Project(folder).entries):
        if path.is_file() and not holds_secrets(path) and (text := decode_text(path.read_bytes())):
            began = time.process_time()
            masked = mask_and_count(text, (), path.name)[0]
            seconds, size = seconds + time.process_time() - began, size + len(text)
            for before, after in zip(text.split("\n"), masked.split("\n"), strict=True):
                lines, differing = lines + 1, differing + (before != after)
                if show and before != after:
                    print(f"  {path.name}: {before.strip()[:130]}")
    print(f"{folder.name}: {differing} of {lines:,} lines; {seconds * limits.MIB / (size or 1):.2f} s a MiB")


def growth():
    for piece in HARD_TEXTS:
        times = []
        for size in (limits.MIB // 16, limits.MIB // 2):
            began = time.process_time()
            mask_and_count(piece * (size // len(piece)))
            times.append(time.process_time() - began)
        print(f"{piece[:12]!r:16} {times[1] * 2:.2f} s a MiB; 8× the text: {times[1] / times[0]:.1f}×")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true", help="print each line that changes")
    given = parser.parse_args()
    caught()
    for folder in given.folders:
        changed(folder, given.show)
    if not given.folders:
        growth()
