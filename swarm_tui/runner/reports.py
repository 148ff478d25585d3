"""Each test's result, from the JUnit XML that a command wrote on its copy."""

import os
import re
import shlex
import stat
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from xml.etree import ElementTree

from swarm_tui import limits
from swarm_tui.domain.test_results import Case, Outcome, Tests
from swarm_tui.runner.copies import Copy
from swarm_tui.runner.revisions import Blob
from swarm_tui.text.plain import one_line

PYTEST_REPORT = "swarm-tui-junit.xml"

_START_BYTES, _MESSAGE_CHARS = 4096, 200
_OPENS_A_REPORT = re.compile(rb"\A(?:[^<]|<[?!][^>]*>)*+<testsuite")
_NAMED_AS_A_REPORT = re.compile(r"[jx]unit|report|result|^test", re.IGNORECASE)
_WRITES_A_REPORT = re.compile(
    r"(?:^|[\s/;&|(])py\.?test(?:$|[\s;&|)])|[-=\s]junit(?![\w.-]*\.jar)", re.IGNORECASE
)
_OUTCOMES: dict[str, Outcome] = {"failure": "failed", "error": "error", "skipped": "skipped"}


class BadReport(Exception):
    """The message follows "as", such as "its test report junit.xml is empty"."""


def pytest_options(folder: Path) -> str:
    """For PYTEST_ADDOPTS, which reaches pytest through any script. Only xunit1 names each test's file."""
    return shlex.join([f"--junitxml={folder / PYTEST_REPORT}", "-o", "junit_family=xunit1"])


def promises_a_report(command: str) -> bool:
    return bool(_WRITES_A_REPORT.search(command))


def results(
    copy: Copy, changes: Mapping[str, Blob | None], command: str, expects_report: bool
) -> tuple[list[Case] | None, str]:
    """Each test's result if there is a report, and what keeps an exit status of 0 from being a pass."""

    def may_be_a_report(path: Path) -> bool:
        """Deeper in the temporary folder lie the tests' own files, and a patch cannot bring its report."""
        if not path.is_relative_to(copy.files):
            return path.parent == copy.temporary
        given = changes.get(path.relative_to(copy.files).as_posix())
        has_its_size = given and path.lstat().st_size == len(given.content) and path.is_file()
        return not (given and has_its_size and path.read_bytes() == given.content)

    try:
        cases = _read_reports((path for path, _ in copy.written() if may_be_a_report(path)), command)
    except BadReport as problem:
        return None, str(problem)
    if cases is None:
        return None, Tests.MISSING if expects_report else ""
    outcomes = {case.outcome for case in cases}
    if outcomes & {"failed", "error"}:
        return cases, "its report holds a failure, although it exited 0"
    return cases, "" if "passed" in outcomes else "no test in it ran"


def _read_reports(written: Iterable[Path], command: str) -> list[Case] | None:
    """None if no report is among the files that the command wrote. Raises BadReport."""
    reports = [path for path in sorted(written) if _is_report(path, command)]
    if sum(path.stat().st_size for path in reports) > limits.TEST_REPORT_BYTES:
        raise BadReport(f"its test report is over the limit of {limits.TEST_REPORT_BYTES // limits.MIB} MiB")
    return [case for path in reports for case in _read(path)] if reports else None


def _is_report(path: Path, command: str) -> bool:
    if not (path.suffix == ".xml" or path.name in command) or not stat.S_ISREG(os.lstat(path).st_mode):
        return False
    with path.open("rb") as file:
        start = file.read(_START_BYTES).replace(b"\0", b"")  # without its zeros, UTF-16 spells a tag alike
    if _OPENS_A_REPORT.match(start):
        return True
    has_other_root = re.search(rb"<[A-Za-z][\w:.-]*[\s/>]", start)
    return not has_other_root and path.suffix == ".xml" and bool(_NAMED_AS_A_REPORT.search(path.name))


def _read(path: Path) -> list[Case]:
    what = "its test report" if path.name == PYTEST_REPORT else f"its test report {one_line(path.name, 80)}"
    if not path.stat().st_size:
        raise BadReport(f"{what} is empty")
    try:
        return list(_cases(ElementTree.parse(path).getroot(), ()))
    except (ElementTree.ParseError, LookupError, ValueError, RecursionError) as error:
        raise BadReport(f"{what} is cut off or is no valid XML ({one_line(str(error), 80)})") from None


def _cases(suite: ElementTree.Element, above: tuple[str, ...]) -> Iterator[Case]:
    if suite.tag == "testsuite":
        above = (*above, suite.get("name", ""))
    cases = []
    for child in suite:
        if child.tag == "testcase":
            cases.append(_case(child, above, suite.get("file", "")))
        elif child.tag in ("testsuite", "testsuites"):
            cases += _cases(child, above)
    counted = any(suite.get(count, "0").strip() not in ("", "0") for count in ("failures", "errors"))
    if counted and all(case.outcome in ("passed", "skipped") for case in cases):
        cases.append(Case("error", " ".join(above) or "the suite", message="It counts a failure."))
    yield from cases


def _case(test: ElementTree.Element, suites: tuple[str, ...], file: str) -> Case:
    name, owner = test.get("name", ""), test.get("classname", "")
    ending = next((found for tag in _OUTCOMES for found in test.findall(tag)), None)
    outcome: Outcome = "passed" if ending is None else _OUTCOMES[ending.tag]
    if outcome == "passed" and test.get("status") in ("notrun", "disabled", "skipped"):
        outcome = "skipped"
    message = "" if ending is None else ending.get("message") or ending.text or ""
    if outcome == "error" and ending is not None and message == "collection failure":
        message = (ending.text or message).strip().rpartition("\n")[2]
    if outcome != "passed" and (name == owner or (not owner and test.get("file"))):
        id, outcome = name, "skipped" if outcome == "skipped" else "error"  # a file that was not loaded
    else:  # Node's runner gives every test the class "test", and tells them apart by their suites
        id = f"{owner if owner not in ('', 'test') else ' '.join(suites) or owner}::{name}"
    return Case(
        outcome,
        id,
        test.get("file") or file or (owner if "/" in owner else ""),
        one_line(message, _MESSAGE_CHARS),
    )
