"""The peak memory and CPU time of exporting a debate with long replies as a PDF.

python benchmarks/pdf_memory.py [KB in each reply] [the folder of another checkout, with its .venv]

Each version saves its own run, and then exports it in a process of its own.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]


def save_run(checkout, reply_kb):
    sys.path += [checkout, str(HERE / "tests/durability")]
    from long_runs import long_run

    _, calls, _ = asyncio.run(long_run("debate", 0, reply_kb * 1000))
    print(f"{len(calls)} calls, ", end="")


def measure(checkout, reply_kb):
    python = str(checkout / ".venv/bin/python")
    with tempfile.TemporaryDirectory() as home:
        place = {"cwd": home, "env": {"HOME": home, "SWARM_TUI_HOME": home, "PATH": os.defpath}}
        print(f"{checkout}: ", end="", flush=True)
        subprocess.run([python, __file__, "save", checkout, str(reply_kb)], check=True, **place)
        export = [python, "-m", "swarm_tui", "export", "last", "-f", "pdf", "-o", "run.pdf"]
        child = subprocess.Popen(export, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **place)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        size = Path(home, "run.pdf").stat().st_size
        cpu = usage.ru_utime + usage.ru_stime
        print(f"peak {usage.ru_maxrss / 1000:,.0f} MB, {cpu:.1f} s of CPU, a file of {size / 1e6:.1f} MB")


if __name__ == "__main__":
    if sys.argv[1:2] == ["save"]:
        save_run(sys.argv[2], int(sys.argv[3]))
    else:
        for checkout in (HERE, *map(Path, sys.argv[2:])):
            measure(checkout, int(sys.argv[1]) if sys.argv[1:] else 200)
