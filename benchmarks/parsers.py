"""Looks for input on which a parser of ours takes more than linear time.

Each piece of hard input, and seeded pairs of them, is repeated to one size and to eight times that. Linear
time gives a ratio near 8, and quadratic time one near 64.
"""

import random
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from tests.durability.parsers import PARSERS, PIECES, refusing

SIZE, FACTOR, WORST_ALLOWED, PAIRS = 6_000, 8, 20, 150
TOO_QUICK_TO_TELL = 0.01


def cpu_seconds(parser, text, tries):
    def once():
        began = time.process_time()
        refusing(parser, text)
        return time.process_time() - began

    return min(once() for _ in range(tries))


def growth(parser, head, unit, tries=1):
    small, large = (
        cpu_seconds(parser, head + unit * (size // len(unit)), tries) for size in (SIZE, SIZE * FACTOR)
    )
    return large / max(small, TOO_QUICK_TO_TELL / FACTOR)


def main():
    dice = random.Random(1)
    shapes = [("", piece) for piece in PIECES]
    shapes += [
        (dice.choice(["", *PIECES]), "".join(dice.choices(PIECES, k=dice.randint(1, 2))))
        for _ in range(PAIRS)
    ]
    failed = False
    for name, parser in PARSERS.items():
        suspects = sorted(shapes, key=lambda shape: growth(parser, *shape))[-3:]
        ratio, shape = max((growth(parser, *shape, tries=3), shape) for shape in suspects)
        failed |= ratio > WORST_ALLOWED
        print(f"{name:28} at worst {ratio:5.1f} times the time for {FACTOR} times the input, on {shape!r}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
