"""Short excerpts of the code outside a part of the diff that uses a definition which the part changes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count, islice, zip_longest
from pathlib import PurePosixPath

from swarm_tui.kit import ContextFile, Noise, Repository, estimate_tokens
from swarm_tui.protocols.review.definitions import changed_names, defined_in, is_code
from swarm_tui.protocols.review.diffs import Row, diffs_in, old_path, rows_of

NAME = "code that uses what changed"

_WORD = re.compile(r"\w+")
_IMPORT = re.compile(r"\s*+(?:import|from|use|using|#include|#|//|\*)(?:\s|$)|.*\brequire\(")
_TEST = re.compile(r"(?:^|[/_.])(?:tests?|specs?)[/_.]", re.IGNORECASE)
_LINES_BEFORE, _LINES_AFTER, _LINE_CHARS = 3, 6, 200
_USES_IN_A_FILE, _FILES_FOR_A_NAME, _MOST_FILES_TRIED = 3, 12, 60
_LARGEST_FILE = 512 * 1024

Use = tuple[str, int]


def usages(
    repository: Repository, noise: Noise, parts: Sequence[Sequence[ContextFile]], tokens: int
) -> list[str]:
    """One text for each part, which may be empty."""
    diffs = [diffs_in(part) for part in parts]
    rows = [{path: rows_of(diff) for path, diff in part.items()} for part in diffs]
    names = [_names(repository, *each) for each in zip(diffs, rows, strict=True)]
    search = _Search(repository, noise, {name for part in names for name in part})
    return [_excerpts(search, *each, tokens) for each in zip(names, rows, strict=True)]


def _names(repository: Repository, diffs: Mapping[str, str], rows: Mapping[str, list[Row]]) -> dict[str, str]:
    """From each changed name to the file that defines it, the innermost definitions first."""
    found = []
    for path in filter(is_code, diffs):
        for name, distance in changed_names(rows[path], partial(repository.lines, path)).items():
            found.append((distance, name, path))
        if gone := old_path(diffs[path]) or ("\n+++ /dev/null" in diffs[path] and path):
            found += [(0, word, path) for word in _WORD.findall(PurePosixPath(gone).stem)[-1:]]
    names: dict[str, str] = {}
    for _, name, path in sorted(found):
        names.setdefault(name, path)
    return names


class _Search:
    def __init__(self, repository: Repository, noise: Noise, names: set[str]) -> None:
        self.repository = repository
        self._texts: dict[str, str] = {}
        self._files: dict[str, list[str]] = defaultdict(list)
        paths = repository.may_hold(names) if names else set()
        for path in sorted(paths, key=lambda path: (bool(_TEST.search(path)), path)):
            text = repository.unmasked(path, _LARGEST_FILE) if is_code(path) else ""
            if (held := names.intersection(_WORD.findall(text))) and not noise.by_name(path):
                self._texts[path] = text
                for name in held:
                    self._files[name].append(path)

    def uses(self, name: str, home: str, shown: Mapping[str, set[int]]) -> Iterator[Use]:
        """One use from each file, then a second. Files that also name the definition's file come first."""
        stem = PurePosixPath(home).stem
        paths = sorted(self._files.get(name, ()), key=lambda path: stem not in self._texts[path])
        each_file = (self._uses_in(path, name, shown.get(path, set())) for path in paths[:_MOST_FILES_TRIED])
        for turn in zip_longest(*islice(filter(None, each_file), _FILES_FOR_A_NAME)):
            yield from filter(None, turn)

    def _uses_in(self, path: str, name: str, shown: set[int]) -> list[Use]:
        lines = [
            (number, line)
            for number, line in enumerate(self._texts[path].split("\n"), 1)
            if name in line
            and number not in shown
            and name in _WORD.findall(line)
            and defined_in(line) != name
        ]
        calls = [number for number, line in lines if not _IMPORT.match(line)]
        # `import name as other` leaves the import as the only sign of a use.
        return [(path, number) for number in (calls or [number for number, _ in lines])[:_USES_IN_A_FILE]]


def _excerpts(search: _Search, names: Mapping[str, str], rows: Mapping[str, list[Row]], tokens: int) -> str:
    """The names take turns, so that a much-used one cannot crowd out the rest."""
    shown = {path: {row.number for row in each if not row.removed} for path, each in rows.items()}
    queues = [(name, search.uses(name, home, shown)) for name, home in names.items()]
    blocks: list[str] = []
    while queues:
        name, queue = queues.pop(0)
        if not (use := next(queue, None)):
            continue
        queues.append((name, queue))
        path, line = use
        if line in shown.setdefault(path, set()):
            continue
        first = max(1, line - _LINES_BEFORE)
        lines = search.repository.lines(path)[first - 1 : line + _LINES_AFTER]
        code = (f"{number:5}  {text[:_LINE_CHARS]}" for number, text in zip(count(first), lines))
        block = "\n".join([f"{path}:{line} uses {name}", *code])
        if (tokens := tokens - estimate_tokens(block) - 1) < 0:
            break
        blocks.append(block)
        shown[path].update(range(first, first + len(lines)))
    return "\n\n".join(blocks)
