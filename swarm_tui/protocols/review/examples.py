"""The repository's own tests, from which a prover learns where a test goes and how it imports the code."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from swarm_tui.kit import ContextFile, Project

NAME = "example test "

_IS_A_TEST = re.compile(
    r"(?:^|/)(?:test_[^/]+|[^/]+(?:[._-](?:test|spec)|Tests?)\.\w+|(?:tests?|__tests__)/[^/_.][^/]*)$"
)
_MOST_TESTS, _LINES_OF_THE_EXAMPLE = 40, 60


def nearest_tests(project: Project, changed: Collection[str]) -> tuple[str, ...]:
    """Those that are named after a changed file come first."""
    stems = {PurePosixPath(path).stem for path in changed}
    tests = (path for path in project.paths if _IS_A_TEST.search(path) and path.isprintable())

    def rank(path: str) -> tuple[bool, bool, str]:
        name = PurePosixPath(path).name
        return (
            stems.isdisjoint(re.sub(r"^test_|[._-](?:test|spec)", "", name).split(".")),
            "test" not in name,
            path,
        )

    return tuple(sorted(tests, key=rank)[:_MOST_TESTS])


def example(project: Project, tests: tuple[str, ...]) -> list[ContextFile]:
    starts = ((path, "\n".join(project.lines(path)[:_LINES_OF_THE_EXAMPLE])) for path in tests)
    return next(
        ([ContextFile(name=NAME + path, text=text, on_request=True)] for path, text in starts if text), []
    )
