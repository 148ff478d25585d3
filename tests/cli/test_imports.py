"""Start-up stays quick because slow modules load late, and the places that do that stay few."""

import subprocess
import sys


def imported_by(code):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    done = subprocess.run(
        [sys.executable, "-c", f"{report}; {code}"], capture_output=True, text=True, check=True
    )
    modules = set(done.stderr.split())
    assert "swarm_tui" in modules
    return modules


def test_list_loads_neither_pydantic_nor_textual():
    modules = imported_by("from swarm_tui.cli.main import main; sys.argv[1:] = ['list']; main()")
    assert not modules & {"pydantic", "textual"}
