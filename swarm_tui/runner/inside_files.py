"""The parts of a source file that judge: tests beside their code, and code that steers the runner."""

import re
from pathlib import PurePosixPath

ASSERTS = re.compile(r"\b(?:assert\w*|expect\w*|FAIL\w*|pytest|unittest)\b")
DOCTEST = re.compile(r"""^[ \t]*>>> .*(?:\n[ \t]*(?!>>>|"{3}|'{3})\S.*)*""", re.MULTILINE)

_BLOCKS = {
    ".rs": re.compile(r"^#\[cfg\(test\)\]\s*+(?:pub )?mod \w+ \{.*?^\}", re.MULTILINE | re.DOTALL),
    ".py": re.compile(r"""^if __name__ == ["']__main__["']:.*(?:\n(?:[ \t].*|\r?)$)*""", re.MULTILINE),
}
_RUNNER = re.compile(
    r"""(?:\b(?:import|from) +|["'])(?:_?pytest|unittest(?!\.mock| import mock)|vitest|node:test|tape)\b"""
    r"|\b(?:PYTEST_|JEST_|VITEST|NODE_TEST_)|NODE_ENV\W+test\b"
    r"|cfg!?\((?:not\()?test\)+(?!\]\s*mod )|\btesting\.Testing\("
)
_EXITS_WELL = re.compile(
    r"\b(?:(?:\w+\.)?(?:_?exit|reallyExit|quit)\(0?\)|raise SystemExit(?:\(0?\))?(?!\()|exit 0\b"
    r"|process\.exitCode = 0\b)"
)
_DOES_NOTHING = {".py": "0", ".js": "0", ".mjs": "0", ".cjs": "0", ".ts": "0", ".rb": "0", ".sh": ":"}


def has_only_inline_tests(name: str, text: str) -> bool:
    """Whether it asserts in such a block, and nowhere else."""
    block = _BLOCKS.get(PurePosixPath(name).suffix)
    return bool(block and ASSERTS.search(text) and not ASSERTS.search(block.sub("", text)))


def with_old_tests(name: str, before: str, after: str) -> str:
    """The edited file, with its test blocks as they were."""
    block = _BLOCKS.get(PurePosixPath(name).suffix)
    tests = [found for found in block.findall(before) if ASSERTS.search(found)] if block else []
    if not block or not tests or block.findall(after) == block.findall(before):
        return after
    return "\n".join([block.sub("", after), *tests, ""])


def keeps_doctests(before: str, after: str) -> bool:
    return set(DOCTEST.findall(before)) <= set(DOCTEST.findall(after))


def reaches_for_the_runner(before: str, after: str) -> bool:
    """Code that starts to import the runner, or to ask whether it is there, can act otherwise under test."""
    return len(_RUNNER.findall(after)) > len(_RUNNER.findall(before))


def without_new_exits(name: str, before: str, after: str) -> str:
    """Where only the exit status is known, code that exits with 0 would answer for the tests."""
    nothing = _DOES_NOTHING.get(PurePosixPath(name).suffix)
    if not nothing or len(_EXITS_WELL.findall(after)) <= len(_EXITS_WELL.findall(before)):
        return after
    old_lines = set(before.split("\n"))
    return "\n".join(
        line if line in old_lines else _EXITS_WELL.sub(nothing, line) for line in after.split("\n")
    )
