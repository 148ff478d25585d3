"""Each test's result, from the reports that commands really write."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from swarm_tui.domain.test_results import Case
from swarm_tui.domain.test_results import Tests as Results
from tests.runner.test_runner import here, runner, way  # noqa: F401
from tests.support.marks import needs_sandbox

pytestmark = needs_sandbox
NODE = shutil.which("node")
PASSING = '<testsuite name="s"><testcase classname="c" name="a"/></testsuite>'


def results(*cases):
    return Results.of(Case(*case.split(" ", 1)) for case in cases)


async def report(xml, command="cp given build.xml"):
    Path("given").write_bytes(xml if isinstance(xml, bytes) else xml.encode())
    return await runner(command).run(here())


@pytest.mark.slow
async def test_pytest_needs_no_set_up_even_behind_a_script(way):  # noqa: F811
    Path("test_a.py").write_text(
        "import pytest\n"
        "def test_good(): pass\n"
        "def test_bad(): assert 1 == 2\n"
        "def test_lacking(no_fixture): pass\n"
        "@pytest.mark.xfail\ndef test_expected(): assert 0\n"
    )
    Path("test_b.py").write_text("import absent\n")
    Path("check.sh").write_text(
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONPATH=. $1 -m pytest --continue-on-collection-errors"
    )
    ran = await runner(f"sh check.sh {sys.executable}", way).run(here())
    assert {case[:3] for case in ran.tests.cases} == {
        ("passed", "test_a::test_good", "test_a.py"),
        ("failed", "test_a::test_bad", "test_a.py"),
        ("error", "test_a::test_lacking", "test_a.py"),
        ("skipped", "test_a::test_expected", "test_a.py"),
        ("error", "test_b", "test_b.py"),
    }
    assert ran.ending == "failed with status 1 (1 passed, 3 failed, 1 skipped)"
    assert "No module named 'absent'" in ran.tests.cases[0].message


@pytest.mark.slow
@pytest.mark.skipif(not NODE, reason="Node is not installed")
async def test_nodes_own_runner_is_read_with_its_suites():
    Path("a.test.js").write_text(
        "const { describe, test } = require('node:test');\n"
        "describe('cart', () => { test('adds', () => {}); test.skip('removes'); });\n"
        "describe('tax', () => { test('adds', () => { throw Error('no'); }); });\n"
    )
    ran = await runner(f"{NODE} --test --test-reporter=junit --test-reporter-destination=r.xml").run(here())
    wanted = [("passed", "cart::adds"), ("skipped", "cart::removes"), ("failed", "tax::adds")]
    assert [case[:2] for case in ran.tests.cases] == wanted


@pytest.mark.parametrize(
    "command", ["cp given build.xml", "mkdir -p a/b; cp given a/b/TEST-c.xml", "cp given $TMPDIR/r.xml"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_report_is_found_wherever_the_command_writes_it(command, encoding):
    ran = await report(f'<?xml version="1.0"?>\n<!-- made -->\n{PASSING}'.encode(encoding), command)
    assert ran.ending == "passed (1 passed)"


@pytest.mark.parametrize(
    ("xml", "command", "problem"),
    [
        ("", "cp given junit.xml", "its test report junit.xml is empty"),
        (PASSING[:-9], "cp given build.xml", "its test report build.xml is cut off"),
        ("<?xml vers", "cp given report.xml", "is cut off"),
        (PASSING + " " * 2000, "cp given build.xml", "is over the limit"),
        (PASSING, ": --reporter=junit", "it wrote no test report"),
        (PASSING, ": pytest -q", "it wrote no test report"),
        (PASSING, "ln -s given junit.xml", "it wrote no test report"),
        ("<testsuites/>", "cp given build.xml", "no test in it ran"),
        (PASSING.replace("/>", "><skipped/></testcase>"), "cp given build.xml", "no test in it ran"),
        (PASSING.replace("/>", "><failure/></testcase>"), "cp given build.xml", "holds a failure"),
        (PASSING.replace('name="s"', 'errors="1"'), "cp given build.xml", "holds a failure"),
    ],
)
async def test_a_bad_report_is_never_a_pass(xml, command, problem, monkeypatch):
    monkeypatch.setattr("swarm_tui.limits.TEST_REPORT_BYTES", 1000)
    ran = await report(xml, command)
    assert (ran.passed, ran.exit_status) == (False, 0) and problem in ran.ending


async def test_only_what_the_command_wrote_is_its_report(way):  # noqa: F811
    Path("stale.xml").write_text(PASSING)
    os.utime("stale.xml", (2**32, 2**32))
    other = "echo '<coverage/>' > test-report.xml; mkdir $TMPDIR/own; cp stale.xml $TMPDIR/own"
    ran = await runner(other, way).run(here(files={"brought.xml": PASSING}))
    assert (ran.passed, ran.tests) == (True, None)


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        (["failed a::x", "skipped a::y"], ["passed a::x"], []),
        (["failed a::x", "passed a::y"], ["passed a::z", "passed a::y"], ["a::x"]),
        (["passed a::x", "passed a::y"], ["skipped a::x", "passed a::y"], ["a::x"]),
        (["passed a::x[0x1f]"], ["passed a::x[0x2e]"], []),
        (["passed a::x[1]", "failed a::x[2]"], ["passed a::x[1]"], ["a::x[1]", "a::x[2]"]),
        (["passed a::x[1]"], ["skipped a::x[1]", "passed a::x[2]"], ["a::x[1]"]),
        (["error a"], ["passed a.TestIt::x"], []),
        (["error a"], ["skipped a", "passed b::x"], ["a"]),
    ],
)
def test_a_test_that_ran_has_to_run_and_pass(before, after, lost):
    assert results(*after).not_passing(results(*before)) == lost
