"""Tests that stand in the same file as their code: Rust's test modules, Python's self-tests and doctests."""

import re
from pathlib import PurePosixPath

ASSERTS = re.compile(r"\b(?:assert\w*|expect\w*|FAIL\w*|pytest|unittest)\b")
DOCTEST = re.compile(r"""^[ \t]*>>> .*(?:\n[ \t]*(?!>>>|"{3}|'{3})\S.*)*""", re.MULTILINE)

_BLOCKS = {
    ".rs": re.compile(r"^#\[cfg\(test\)\]\s*+(?:pub )?mod \w+ \{.*?^\}", re.MULTILINE | re.DOTALL),
    ".py": re.compile(r"""^if __name__ == ["']__main__["']:.*(?:\n(?:[ \t].*|\r?)$)*""", re.MULTILINE),
}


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
