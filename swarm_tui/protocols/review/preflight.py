"""Reading the diff, numbering its lines, and dealing it into parts that fit every window."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from swarm_tui.kit import (
    Check,
    ContextFile,
    Options,
    Places,
    Prepared,
    Record,
    Refused,
    Setup,
    estimate_tokens,
)

Severity = Literal["low", "medium", "high"]

NUMBERED_LINE = re.compile(r"^ {0,4}(\d+) [ +](.*)", re.MULTILINE)
_CONTEXT_LINES = 25
_PART_TOKENS, _LEAST_PART_TOKENS = 20_000, 200
_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)")
_PIECE = re.compile(r"diff of (.*?)(?:, \d+ of \d+)?")


class ReviewOptions(Options):
    base: str | None = Field(None, description="Review against this ref. Default: the main branch.")
    staged: bool = Field(False, description="Review what is staged, and nothing else.")
    fail_on: Severity | None = Field(
        None, description="Exit 4 if two families stand behind a finding of this severity or above."
    )

    @model_validator(mode="after")
    def _has_one_base(self) -> Self:
        if self.base and self.staged:
            raise ValueError("--base and --staged name two different diffs; give one of them")
        return self


class Material(Record):
    root: str
    parts: tuple[tuple[str, ...], ...]
    """Each is the names of the context files that one call reads."""
    left_out: tuple[str, ...]


def preflight(setup: Setup, options: ReviewOptions, places: Places) -> Prepared:
    changes = places.changes(options.base, options.staged, _CONTEXT_LINES)
    budget = _part_tokens(setup)
    files = [file for path, diff in changes.diffs.items() for file in _pieces(path, numbered(diff), budget)]
    material = Material(root=str(changes.root), parts=_dealt(files, budget), left_out=changes.left_out)
    checks = [Check(text=f"Diff: {changes.about}; files: {len(changes.diffs)}; parts: {len(material.parts)}")]
    if changes.left_out:
        names = ", ".join(changes.left_out)
        checks.append(Check(text=f"Not reviewed, as no text or a place for secrets: {names}", warning=True))
    if options.fail_on and len(setup.families) < 2:
        checks.append(Check(text="--fail-on needs two families, so with one it cannot fail", warning=True))
    return Prepared(tuple(checks), tuple(files), material.model_dump(mode="json"), changes.about)


def numbered(diff: str) -> list[str]:
    """Each line of the new file with its number, since models cannot count from a hunk's header."""
    lines, number = [], None
    for line in diff.rstrip("\n").split("\n"):
        if hunk := _HUNK.match(line):
            number = int(hunk[1])
            lines.append(line)
        elif number is None:
            lines += [] if line.startswith(("index ", "diff --git")) else [line]
        elif line.startswith(("-", "\\")):
            lines.append(f"{'':5} {line}")
        else:
            lines.append(f"{number:5} {line}")
            number += 1
    return lines


def path_of(piece: ContextFile) -> str:
    return named[1] if (named := _PIECE.fullmatch(piece.name)) else piece.name


def _part_tokens(setup: Setup) -> int:
    """Half of what the smallest window leaves, so that the findings and the reply fit beside a part."""
    fixed = estimate_tokens(setup.question + "".join(file.text for file in setup.context))
    windows = [(node.context_window - fixed) // 2 for node in setup.nodes if node.context_window]
    tokens = min([_PART_TOKENS, *windows])
    if tokens < _LEAST_PART_TOKENS:
        raise Refused("The context leaves no room for the diff in the smallest window; attach less.")
    return tokens


def _pieces(path: str, lines: Sequence[str], budget: int) -> Iterator[ContextFile]:
    """A file stays whole unless it alone is over the budget. Nothing is cut either way."""
    width = budget  # no character is more than about a token
    folded = [line[start : start + width] for line in lines for start in range(0, len(line) or 1, width)]
    groups = _grouped([estimate_tokens(line) + 1 for line in folded], budget)
    for number, group in enumerate(groups, 1):
        name = f"diff of {path}" + (f", {number} of {len(groups)}" if len(groups) > 1 else "")
        yield ContextFile(name=name, text="\n".join(folded[index] for index in group), on_request=True)


def _dealt(files: Sequence[ContextFile], budget: int) -> tuple[tuple[str, ...], ...]:
    groups = _grouped([estimate_tokens(file.name + file.text) for file in files], budget)
    return tuple(tuple(files[index].name for index in group) for group in groups)


def _grouped(sizes: Sequence[int], budget: int) -> list[list[int]]:
    groups: list[list[int]] = []
    room = 0
    for index, size in enumerate(sizes):
        if size > room or not groups:
            groups.append([])
            room = budget
        groups[-1].append(index)
        room -= size
    return groups
