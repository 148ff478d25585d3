"""Start-up stays quick because slow modules load late, and the places that do that stay few."""

import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from swarm_tui.ui import deferred
from tests.conftest import ROOT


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


def test_home_loads_neither_the_engine_nor_the_other_screens():
    modules = imported_by("import swarm_tui.cli.main, swarm_tui.cli.screen, swarm_tui.ui.screens.home")
    later = {"swarm_tui.engine.session", *deferred.MODULES.values()} - {"swarm_tui.ui.screens.home"}
    assert modules & later == {"swarm_tui.library.catalog"}  # home lists the saved runs


def test_each_deferred_name_is_the_one_that_mypy_checked():
    imports = (
        each
        for each in ast.walk(ast.parse(Path(deferred.__file__).read_text()))
        if type(each) is ast.ImportFrom
    )
    checked = {name.asname: each.module for each in imports for name in each.names if name.asname}
    assert checked == deferred.MODULES
    assert all(getattr(deferred, name) is getattr(import_module(checked[name]), name) for name in checked)


def test_no_function_of_the_screen_or_the_mcp_server_imports_one_of_our_modules():
    found = [
        f"{path}:{node.lineno}"
        for package in ("ui", "mcp")
        for path in (ROOT / "swarm_tui" / package).rglob("*.py")
        for function in ast.walk(ast.parse(path.read_text()))
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
        for node in ast.walk(function)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("swarm_tui")
    ]
    assert found == [], "import at the top of the file, or through swarm_tui.ui.deferred"
