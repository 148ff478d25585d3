"""The repository's own tests, from which a prover learns where a test goes and how it imports the code."""

import re
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from swarm_tui.kit import ContextFile, Project

NAME = "example test "

_IS_A_TEST = re.compile(
    r"(?:^|/)(?:test_[^/]+|[^/]+(?:[._-](?:test|spec)|Tests?)\.\w+|(?:tests?|__tests__)/[^/_.][^/]*)$"
)
_STEERS_THE_RUNNER = re.compile(
    r"(?:^|/)(?:(?:conftest|sitecustomize)\.py|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml"
    r"|(?:jest|vitest)\.(?:config|setup)\.[jt]s|(?:spec|test)_helper\.\w+)$"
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


def old_setup(base: Project, changed: Iterable[str], command: str) -> dict[str, str]:
    """As the base has them, the changed files that a runner loads unasked, or that the command names."""
    words = {word.removeprefix("./") for word in re.findall(r"[\w./+@-]+", command)}
    steering = (
        path for path in changed if _STEERS_THE_RUNNER.search(path) or (path in words and base.lines(path))
    )
    return {path: "".join(f"{line}\n" for line in base.lines(path)) for path in steering}


def example(project: Project, tests: tuple[str, ...]) -> list[ContextFile]:
    starts = ((path, "\n".join(project.lines(path)[:_LINES_OF_THE_EXAMPLE])) for path in tests)
    return next(
        ([ContextFile(name=NAME + path, text=text, on_request=True)] for path, text in starts if text), []
    )
