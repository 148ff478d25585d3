"""Short excerpts of the code outside a part of the diff that uses a definition which the part changes."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import partial
from itertools import count, islice, zip_longest
from posixpath import basename, splitext
from typing import NamedTuple

from swarm_tui.kit import ContextFile, Project, estimate_tokens
from swarm_tui.protocols.review.definitions import changed_names, defined_in, is_code
from swarm_tui.protocols.review.diffs import Row, diffs_in, old_path, rows_of

NAME = "code that uses what changed"

_WORD = re.compile(r"\w+")
_IMPORT = re.compile(r"\s*+(?:import|from|use|using|#include)(?:\s|$)|.*\brequire\(")
_DOCUMENTATION = re.compile(r"^\s*+(?:#\W|//|/?\*\s|:\w).*|`[\w.~]++`")
_STORED = re.compile(r"\s*+(?:\w++ ){0,3}(\w++\.|\$this->|@)?\$?(\w++) *+(?::[^=]*+)?=(?!=)")
_TEST = re.compile(r"(?:^|[/_.])(?:tests?|specs?)[/_.]", re.IGNORECASE)
_LINES_BEFORE, _LINES_AFTER, _LINE_CHARS = 3, 6, 200
_USES_IN_A_FILE, _FILES_FOR_A_NAME, _MOST_FILES_TRIED = 3, 12, 60
_USES_OF_A_CLASS, _READS, _REACH_OF_A_LOCAL = 3, 3, 60
_LARGEST_FILE = 512 * 1024


class Home(NamedTuple):
    """Where a name is defined."""

    distance: int
    """0 if the change is right in it, 1 for the class around that, and so on."""
    path: str


class Use(NamedTuple):
    path: str
    line: int
    of: str


def usages(
    project: Project, is_noise: Callable[[str], bool], parts: Sequence[Sequence[ContextFile]], tokens: int
) -> list[str]:
    """One text for each part, which may be empty."""
    diffs = [diffs_in(part) for part in parts]
    rows = [{path: rows_of(diff) for path, diff in part.items()} for part in diffs]
    names = [_names(project, *each) for each in zip(diffs, rows, strict=True)]
    search = _Search(project, is_noise, {name for part in names for name in part})
    return [_excerpts(search, *each, tokens) for each in zip(names, rows, strict=True)]


def _names(project: Project, diffs: Mapping[str, str], rows: Mapping[str, Sequence[Row]]) -> dict[str, Home]:
    """The changed names, the innermost definitions first."""
    found = []
    for path in filter(is_code, diffs):
        for name, distance in changed_names(rows[path], partial(project.lines, path)).items():
            found.append((distance, name, path))
        if gone := old_path(diffs[path]) or ("\n+++ /dev/null" in diffs[path] and path):
            found += [(0, word, path) for word in _WORD.findall(splitext(basename(gone))[0])[-1:]]
    names: dict[str, Home] = {}
    for distance, name, path in sorted(found):
        names.setdefault(name, Home(distance, path))
    return names


class _Search:
    def __init__(self, project: Project, is_noise: Callable[[str], bool], names: set[str]) -> None:
        self.project = project
        self._texts: dict[str, str] = {}
        self._files: dict[str, list[str]] = defaultdict(list)
        texts = project.holding(names, is_code, _LARGEST_FILE)
        for path in sorted(texts, key=lambda path: (bool(_TEST.search(path)), path)):
            text = texts[path]
            words = _WORD.findall(" ".join(set(text.split())))  # most tokens repeat
            if (held := names.intersection(words)) and not is_noise(path):
                self._texts[path] = text
                for name in held:
                    self._files[name].append(path)

    def uses(self, name: str, home: Home, shown: Mapping[str, set[int]]) -> Iterator[Use]:
        """One use from each file, then a second. Files that also name the definition's file come first."""
        stem = splitext(basename(home.path))[0]
        paths = sorted(self._files.get(name, ()), key=lambda path: stem not in self._texts[path])
        each_file = (self._uses_in(path, name, shown.get(path, set())) for path in paths[:_MOST_FILES_TRIED])
        turns = zip_longest(*islice(filter(None, each_file), _FILES_FOR_A_NAME))
        uses = (use for turn in turns for use in turn if use)
        yield from islice(uses, _USES_OF_A_CLASS if home.distance else None)

    def _uses_in(self, path: str, name: str, shown: set[int]) -> list[Use]:
        """A result that is stored may be misused far from the call, so the reads of it count too."""
        lines = self._texts[path].split("\n")
        numbers = [*_lines_with(name, lines, shown)]
        calls = [number for number in numbers if not _IMPORT.match(lines[number - 1])]
        if _TEST.search(path):
            return [Use(path, number, name) for number in calls[:1]]
        uses = []
        # `import name as other` leaves the import as the only sign of a use.
        for number in (calls or numbers)[:_USES_IN_A_FILE]:
            uses.append(Use(path, number, name))
            if stored := _STORED.match(lines[number - 1].partition(name)[0][:_LINE_CHARS]):
                reach = len(lines) if stored[1] or not lines[number - 1][0].isspace() else _REACH_OF_A_LOCAL
                reads = (each for each in _lines_with(stored[2], lines) if 0 < each - number <= reach)
                uses += (Use(path, each, f"{stored[2]}, from {name}") for each in islice(reads, _READS))
        return uses


def _lines_with(name: str, lines: Sequence[str], but: Container[int] = ()) -> Iterator[int]:
    for number, line in enumerate(lines, 1):
        is_there = name in line and number not in but and name in _WORD.findall(_DOCUMENTATION.sub("", line))
        if is_there and defined_in(line) != name:
            yield number


def _excerpts(
    search: _Search, names: Mapping[str, Home], rows: Mapping[str, Sequence[Row]], tokens: int
) -> str:
    """The names take turns, so that a much-used one cannot crowd out the rest."""
    shown = {path: {row.number for row in each if row.mark != "-"} for path, each in rows.items()}
    queues = [search.uses(name, home, shown) for name, home in names.items()]
    blocks: list[str] = []
    while queues:
        queue = queues.pop(0)
        if not (use := next(queue, None)):
            continue
        queues.append(queue)
        path, line, name = use
        if line in shown.setdefault(path, set()):
            continue
        first = max(1, line - _LINES_BEFORE)
        lines = search.project.lines(path)[first - 1 : line + _LINES_AFTER]
        code = (f"{number:5}  {text[:_LINE_CHARS]}" for number, text in zip(count(first), lines))
        block = "\n".join([f"{path}:{line} uses {name}", *code])
        if (tokens := tokens - estimate_tokens(block) - 1) < 0:
            break
        blocks.append(block)
        shown[path].update(range(first, first + len(lines)))
    return "\n\n".join(blocks)
