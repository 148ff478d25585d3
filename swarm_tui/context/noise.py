"""Which changed files a review can do without. The base decides, so a branch cannot hide its own source."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from swarm_tui.context.git_patch import FilePatch
from swarm_tui.domain.errors import Refused
from swarm_tui.host.git import run_git

_KNOWN_LOCK_FILE = re.compile(
    r"(?:^|/)(?:(?:uv|poetry|pdm|pixi|Pipfile|Cargo|Gemfile|Podfile|composer|yarn|bun|deno|flake|mix|pubspec"
    r"|Chart|renv|conan)\.lock|bun\.lockb|gradle\.lockfile|package-lock\.json|packages\.lock\.json|pnpm-lock\.yaml"
    r"|\.terraform\.lock\.hcl|npm-shrinkwrap\.json|go\.(?:work\.)?sum|Package\.resolved|pylock(?:\.[^/]+)?\.toml)$"
)
_LOCK_FILE = re.compile(
    rf"{_KNOWN_LOCK_FILE.pattern}|\.(?:lock|lockb|lockfile)$|[-.]lock\.(?:json|ya?ml|hcl)$|\bshrinkwrap\.json$"
)
_INSTALLED = re.compile(r"(?:^|/)(?:node_modules|\.?venv|site-packages)(?:/|$)")
_VENDORED = re.compile(r"(?:^|/)(?:_?vendor|vendored|node_modules|third[-_]party|Pods|\.venv|\.yarn)/")
_GENERATED = re.compile(
    r"(?:\.min\.(?:js|css)|\.(?:js|css)\.map|\.pb\.(?:go|cc|h)|_pb2(?:_grpc)?\.pyi?|\.g\.dart"
    r"|[._]generated\.\w+)$|(?:^|/)__generated__/"
)
_GENERATED_MARK = re.compile(
    rb"^\W{1,8}(?:.{0,80}@generated\b|.{0,80}generated\b.{0,160}\bdo not (?:edit|modify)|<?auto-generated>)",
    re.IGNORECASE | re.MULTILINE,
)
_RECORDS = re.compile(r"\.(?:csv|tsv|jsonl|ndjson|geojson|log|dat|svg|snap|har)$", re.IGNORECASE)
_DATA = re.compile(rf"{_RECORDS.pattern}|\.(?:json|xml)$", re.IGNORECASE)
_MEDIA = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|heic|bmp|tiff?|ico|icns|psd|pdf|docx|xlsx|pptx|od[tsp]|[ot]tf|woff2?|eot|mp[34]"
    r"|m4a|wav|ogg|flac|webm|mov|avi|mo|parquet|arrow|np[yz]|sqlite3?|db|safetensors|DS_Store)$",
    re.IGNORECASE,
)
_CODE_NAME = re.compile(
    r"\.(?:py[iwx]?|[cm]?[jt]sx?|vue|svelte|go|rs|rb|php|java|kts?|scala|swift|cs|c|h|[ch]pp|cc|mm?|lua|pl|exs?|hs"
    r"|dart|zig|sql|tf|(?:ba|z)?sh|ps1|bat|html)$|(?:^|/)(?:Dockerfile|Makefile)[^/]*$"
)
_ADDED_CODE = re.compile(
    rb"^\+(?:#!/|[ \t]*(?:(?:def|func|fn|function) \w+\(|import [\w{\"'(]|from [\w.]+ import "
    rb"|class \w+.*[:{]\r?$|.{0,200}\b(?:eval|exec|require|system)\())",
    re.MULTILINE,
)
_ATTRIBUTE = re.compile(r"(-?)linguist-(generated|vendored)(=false)?")
_OPEN_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_MOST_BYTES, _MOST_DATA_BYTES, _HEAD_BYTES = 1024 * 1024, 64 * 1024, 500

MAY_BE_CODE = ", and may be code"
"""Ends the reason for leaving out a file that the review cannot do without."""


class Noise:
    """`.gitattributes` counts as `base` has it, so that a branch cannot use it to hide its own files."""

    def __init__(self, root: Path, base: str, fork: str, exclude: Sequence[str]) -> None:
        from pathspec import GitIgnoreSpec  # slow to load, and --diff does without it

        self._root, self._fork = root, fork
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
        """What the path makes it, or an empty string."""
        if self._excluded and self._excluded.match_file(path):
            return "excluded"
        if self._hand_written and self._hand_written.match_file(path):
            return ""
        for why, pattern in (("a lock file", _LOCK_FILE), ("vendored", _VENDORED), ("generated", _GENERATED)):
            if pattern.search(path):
                return why
        return next((kind for kind, spec in self._marked.items() if spec and spec.match_file(path)), "")

    def why_left_out(self, patch: FilePatch) -> str:
        """A name or a mark only counts for a file that the base had with it. Empty if it is to be read."""
        path, by_name = patch.paths[-1], self.by_name(patch.paths[-1])
        was_so = bool(by_name and not patch.is_new and self.by_name(patch.paths[0]))
        if by_name == "a lock file":
            is_one = (was_so or _KNOWN_LOCK_FILE.search(path)) and not _ADDED_CODE.search(patch.data)
            return by_name if is_one else ""
        if by_name and was_so:
            return by_name
        if patch.is_new or self._hand_written.match_file(path) or not self._has_the_mark(path):
            return ""
        start = run_git(self._root, "cat-file", "blob", f"{self._fork}:{patch.paths[0]}", limit=_HEAD_BYTES)
        return "generated" if _GENERATED_MARK.search(start.output) else ""

    def _has_the_mark(self, path: str) -> bool:
        try:
            with open(os.open(f"{self._root}/{path}", _OPEN_FLAGS), "rb", buffering=0) as file:
                return bool(_GENERATED_MARK.search(file.read(_HEAD_BYTES) or b""))
        except OSError:
            return False


def is_installed(path: str) -> bool:
    return bool(_INSTALLED.search(path))


def is_too_large(path: str, patch: bytes) -> bool:
    return len(patch) > (_MOST_DATA_BYTES if _DATA.search(path) else _MOST_BYTES)


def has_a_code_name(path: str) -> bool:
    return bool(_CODE_NAME.search(path))


def may_be_code(patch: FilePatch, why: str) -> bool:
    """Of a file that is binary, too large, or named like a secret."""
    if patch.is_deleted:
        return False
    if why == "may hold secrets":
        return any(map(has_a_code_name, patch.paths)) or bool(_ADDED_CODE.search(patch.data))
    is_data = all(_MEDIA.search(path) or _RECORDS.search(path) for path in patch.paths)
    return not is_data or bool(_ADDED_CODE.search(patch.data))
