"""The files of a folder that may go to a model: not ignored by git, and not a known place for secrets."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from swarm_tui.host.files import read_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NEVER_ENTERED = {".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv"}

Rules = list[tuple[Path, "GitIgnoreSpec"]]


def walk(folder: Path) -> Iterator[Path]:
    """In a stable order. A folder that is a link or cannot be read is not entered, but yielded itself."""
    folder = folder.resolve()
    inherited = {folder: _rules_above(folder)}
    for name, subfolders, files in os.walk(folder):
        here = Path(name)
        rules = inherited.pop(here) + _rules_in(here, ".gitignore")
        entered = (each for each in sorted(subfolders) if each not in _NEVER_ENTERED)
        subfolders[:] = [each for each in entered if not _ignored(rules, here / each, "/")]
        yield from (here / each for each in subfolders if _is_shut(here / each))
        inherited.update({here / each: rules for each in subfolders})
        yield from (
            here / each for each in sorted(files) if each != ".git" and not _ignored(rules, here / each)
        )


def _is_shut(folder: Path) -> bool:
    return os.path.islink(folder) or not os.access(folder, os.R_OK)


def _rules_above(folder: Path) -> Rules:
    """Those of the enclosing repository, from its root down."""
    chain = [folder, *folder.parents]
    root = next((index for index, each in enumerate(chain) if (each / ".git").exists()), None)
    if root is None:
        return []
    above = (rule for each in reversed(chain[1 : root + 1]) for rule in _rules_in(each, ".gitignore"))
    return [*_rules_in(chain[root], ".git/info/exclude"), *above]


def _rules_in(folder: Path, name: str) -> Rules:
    if not os.path.isfile(folder / name):
        return []
    from pathspec import GitIgnoreSpec

    def valid(line: str) -> bool:  # git passes over a pattern that it cannot read, and so do we
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:
            return False
        return True

    return [(folder, GitIgnoreSpec.from_lines(filter(valid, read_text(folder / name).split("\n"))))]


def _ignored(rules: Rules, path: Path, suffix: str = "") -> bool:
    for base, spec in reversed(rules):  # the nearest file that has a say decides
        verdict = spec.check_file(path.relative_to(base).as_posix() + suffix).include
        if verdict is not None:
            return verdict
    return False
