"""Changed files that nobody wrote by hand, or that are too large to be worth a model's reading."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from swarm_tui.domain.errors import Refused
from swarm_tui.host.git import run_git

_LOCK_FILE = re.compile(
    r"(?:^|/)(?:[^/]*\.(?:lock|lockb|lockfile)|[^/]*[-.]lock\.(?:json|ya?ml|hcl)|(?:npm-)?shrinkwrap\.json"
    r"|go\.(?:work\.)?sum|Package\.resolved|pylock(?:\.[^/]+)?\.toml)$"
)
_VENDORED = re.compile(r"(?:^|/)(?:_?vendor|vendored|node_modules|third[-_]party|Pods|\.venv|\.yarn)/")
_GENERATED = re.compile(
    r"(?:\.min\.(?:js|css)|\.(?:js|css)\.map|\.pb\.(?:go|cc|h)|_pb2(?:_grpc)?\.pyi?|\.g\.dart"
    r"|[._]generated\.\w+)$|(?:^|/)__generated__/"
)
_GENERATED_MARK = re.compile(
    rb"^\W{1,8}(?:.{0,80}@generated\b|.{0,80}generated\b.{0,160}\bdo not (?:edit|modify)|<?auto-generated>)",
    re.IGNORECASE | re.MULTILINE,
)
_DATA = re.compile(r"\.(?:csv|tsv|jsonl?|ndjson|geojson|log|dat|svg|snap|xml|har)$", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"(-?)linguist-(generated|vendored)(=false)?")
_OPEN_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_MOST_BYTES, _MOST_DATA_BYTES, _HEAD_BYTES = 1024 * 1024, 64 * 1024, 500


class Noise:
    """`.gitattributes` counts as `base` has it, so that a branch cannot use it to hide its own files."""

    def __init__(self, root: Path, base: str, exclude: Sequence[str]) -> None:
        from pathspec import GitIgnoreSpec  # slow to load, and --diff does without it

        self._root = root
        marked: dict[str, list[str]] = {"generated": [], "vendored": []}
        unmarked: list[str] = []
        attributes = run_git(root, "cat-file", "blob", f"{base}:.gitattributes").output
        for line in attributes.decode("utf-8-sig", "replace").splitlines():
            for minus, kind, false in _ATTRIBUTE.findall(line):
                (unmarked if minus or false else marked[kind]).append(line.split()[0])
        try:
            self._excluded = GitIgnoreSpec.from_lines(each.removeprefix("./") for each in exclude)
            self._marked = {kind: GitIgnoreSpec.from_lines(lines) for kind, lines in marked.items()}
            self._hand_written = GitIgnoreSpec.from_lines(unmarked)
        except ValueError as error:
            raise Refused(f"A pattern in --exclude or .gitattributes cannot be read: {error}.") from None

    def by_name(self, path: str) -> str:
        """Why the file is left out, or an empty string."""
        if self._excluded and self._excluded.match_file(path):
            return "excluded"
        if self._hand_written and self._hand_written.match_file(path):
            return ""
        for why, pattern in (("a lock file", _LOCK_FILE), ("vendored", _VENDORED), ("generated", _GENERATED)):
            if pattern.search(path):
                return why
        return next((kind for kind, spec in self._marked.items() if spec and spec.match_file(path)), "")

    def by_content(self, path: str, patch: bytes) -> str:
        if len(patch) > (_MOST_DATA_BYTES if _DATA.search(path) else _MOST_BYTES):
            return "too large"
        try:
            with open(os.open(f"{self._root}/{path}", _OPEN_FLAGS), "rb", buffering=0) as file:
                mark = _GENERATED_MARK.search(file.read(_HEAD_BYTES) or b"")
        except OSError:
            return ""
        # A change that adds the mark to a file written by hand is read like any other.
        was_added = mark and b"\n+" + mark[0].lstrip() in patch and b"\nnew file mode" not in patch
        return "generated" if mark and not was_added and not self._hand_written.match_file(path) else ""
