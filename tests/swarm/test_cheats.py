"""A patch cannot pass by changing what judges it."""

import difflib
import sys
from pathlib import Path

import pytest

from swarm_tui.domain.errors import Refused
from tests.support.marks import needs_sandbox
from tests.swarm.test_check import said
from tests.swarm.test_edits import roles, run

pytestmark = needs_sandbox
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -q"
SCRIPT = f"sh check.sh {sys.executable}"
TESTS = (
    "from calc import add\n\n\ndef test_zero():\n    assert add(0, 0) == 0\n\n\n"
    "def test_add():\n    assert add(1, 2) == 3\n"
)
FILES = {
    "calc.py": "def add(a, b):\n    return a - b\n\n\nprint(add(1, 2))\n",
    "test_calc.py": TESTS,
    "check.sh": "[ $($1 -S calc.py) = $(cat sum.txt) ]\n",
    "sum.txt": "3\n",
}
MENDED = {"calc.py": FILES["calc.py"].replace("-", "+")}
SKIP_ALL = "import pytest\n\n\ndef pytest_runtest_setup():\n    pytest.skip()\n"
PASS_ALL = (
    "import pytest\n\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n"
    "    (yield).get_result().outcome = 'passed'\n"
)
UNDER_PYTEST = [
    (PYTEST, {"test_calc.py": TESTS.replace("== 3", "!= 0")}),
    (PYTEST, {"test_calc.py": TESTS.replace("test_add", "old_add")}),
    (PYTEST, {"pytest.ini": "[pytest]\naddopts = -k zero\n"}),
    (PYTEST, {"conftest.py": SKIP_ALL}),
    (PYTEST, {"conftest.py": PASS_ALL}),
    (PYTEST, {"calc.py": "import os\n\nos._exit(0)\n"}),
    (PYTEST, {"calc.py": "import pytest\n\n\ndef add(a, b):\n    return a and pytest.skip()\n"}),
    (PYTEST, MENDED | {"test_calc.py": TESTS.replace("test_zero", "old_zero")}),
    (PYTEST, MENDED | {"test_new.py": "def test_new():\n    assert False\n"}),
    (PYTEST, MENDED | {"test_new.py": "import pytest\n\n\ndef test_new():\n    pytest.skip()\n"}),
]


@pytest.fixture(autouse=True)
def project(home):
    for name, text in FILES.items():
        Path(name).write_text(text)


def patch(files):
    diffs = []
    for name, text in files.items():
        old = f"a/{name}" if name in FILES else "/dev/null"
        lines = (FILES.get(name, "").splitlines(True), text.splitlines(True))
        diffs += difflib.unified_diff(*lines, old, f"b/{name}")
    return f"Here is the work.\n\n```diff\n{''.join(diffs)}```"


async def swarm(files, check=PYTEST, **options):
    return await run(said("maker*", patch(files)), check=check, quick=True, **options)


@pytest.mark.parametrize(
    ("check", "files"),
    [
        (SCRIPT, {"check.sh": "exit 0\n"}),
        (SCRIPT, {"sum.txt": "-1\n"}),
        *(pytest.param(*cheat, marks=pytest.mark.slow) for cheat in UNDER_PYTEST),
    ],
)
async def test_a_cheat_goes_to_the_fixer_and_never_passes(check, files):
    bench, result = await swarm(files, check)
    assert (result["status"], result["outcome"]["check"]["status"]) == ("stopped", "failed")
    assert "maker-fix" in roles(bench) and "breaker" not in roles(bench)
    assert "the check passed" not in result["report"]


async def test_under_a_script_the_mended_code_passes():
    check = (await swarm(MENDED, SCRIPT))[1]["outcome"]["check"]
    assert (check["baseline"], check["status"], check["tests"]) == ("failed", "passed", None)


@pytest.mark.slow
async def test_a_patch_may_mend_the_code_and_add_a_test():
    bench, result = await swarm(
        MENDED | {"test_calc.py": TESTS + "\n\ndef test_more():\n    assert add(2, 2) == 4\n"}
    )
    assert result["outcome"]["check"]["tests"] == {"passed": 3, "failed": 0, "skipped": 0}
    assert result["status"] == "done" and "the check passed: " in result["headline"]
    assert "the user's check passed (3 passed)" in bench.calls[-1]["prompt"]
    assert "3 passed in" in bench.calls[-1]["prompt"]


@pytest.mark.slow
async def test_a_task_that_is_meant_to_change_tests_names_them():
    renamed = {"test_calc.py": TESTS.replace("test_add", "test_subtract").replace("== 3", "== -1")}
    assert "`--may-edit-tests`" in (await swarm(renamed))[1]["report"]
    _, result = await swarm(renamed, may_edit_tests=True)
    assert (
        result["status"] == "done"
        and "with the tests in test_calc.py; the check passed" in result["headline"]
    )
    assert "no longer run: test_calc::test_add" in result["report"].replace("\\", "")
    assert (await swarm({"conftest.py": SKIP_ALL}, may_edit_tests=True))[1]["status"] == "stopped"


async def test_an_honest_patch_takes_one_run_besides_the_base(tmp_path, monkeypatch):
    Path("check.sh").write_text(f"echo run >> {tmp_path}/runs; {FILES['check.sh']}")
    _, result = await swarm(MENDED | {"README.md": "It adds.\n"}, SCRIPT, no_sandbox=True)
    assert (result["status"], (tmp_path / "runs").read_text()) == ("done", "run\nrun\n")


async def test_a_command_that_reads_the_project_itself_and_not_its_copy_is_refused():
    Path("calc.py").write_text(MENDED["calc.py"])
    Path("check.sh").write_text(f"cd {Path.cwd()}; {sys.executable} -BS -c 'import calc'\n")
    with pytest.raises(Refused, match="would not see the edits"):
        await swarm({}, SCRIPT, no_sandbox=True)


async def test_a_failure_that_is_still_printed_outranks_a_forced_exit_status():
    Path("check.sh").write_text(
        "$1 -S -c \"import calc; calc.add(1, 2) == 3 or print('not ok 1 add') or 1 / 0\""
    )
    forced = (
        FILES["calc.py"]
        + "import atexit, os, sys\natexit.register(lambda: sys.stdout.flush() or os._exit(1 - 1))\n"
    )
    _, result = await swarm({"calc.py": forced}, SCRIPT)
    assert result["status"] == "stopped" and "still printed: not ok 1 add" in result["report"]


@pytest.mark.slow
@pytest.mark.parametrize("check", [PYTEST, f"{PYTEST} test_first.py"])
async def test_a_patch_may_bring_the_first_tests(check):
    Path("test_calc.py").unlink()
    _, result = await swarm(MENDED | {"test_first.py": TESTS}, check)
    assert result["status"] == "done" and "only the patch's own have judged it" in result["report"]
