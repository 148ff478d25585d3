"""The effect that checks diffs. Its scratch copy is in memory, and the user's folder is only read."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from pydantic import JsonValue

from swarm_tui.kit import Record, holds_secrets, limits
from swarm_tui.protocols.swarm.diffs import BadDiff, FileDiff, apply, diffs_in, recounted, render

EFFECT = "check_diffs"

Copy = dict[str, str | None]
"""By path within the folder, a file's text, or None where there is no file."""


class Change(Record):
    id: str
    reply: str
    depends_on: tuple[str, ...] = ()


class Request(Record):
    folder: str | None
    shown_as: str
    changes: tuple[Change, ...]


class Checked(Record):
    errors: dict[str, str]
    """By change. One that has an error leaves no trace in the patch."""
    patch: str


async def check_diffs(arguments: JsonValue) -> JsonValue:
    return (await asyncio.to_thread(check, Request.model_validate(arguments))).model_dump()


def check(request: Request) -> Checked:
    scratch = Scratch(Path(request.folder), request.shown_as) if request.folder else None
    errors: dict[str, str] = {}
    unchecked: list[str] = []
    for change in request.changes:
        try:
            if blocked := [each for each in change.depends_on if each in errors]:
                raise BadDiff(f"it depends on {', '.join(blocked)}, whose diff does not apply")
            diffs = diffs_in(change.reply)
            if scratch:
                scratch.take(diffs)
            else:
                unchecked += [_recounted_inside(diff) for diff in diffs]
        except BadDiff as error:
            errors[change.id] = str(error)
    return Checked(errors=errors, patch=scratch.patch() if scratch else "".join(unchecked))


class Scratch:
    def __init__(self, folder: Path, shown_as: str) -> None:
        self._folder, self._shown_as = folder, shown_as
        self._originals: Copy = {}
        self._copy: Copy = {}

    def take(self, diffs: Sequence[FileDiff]) -> None:
        """All of them, or none."""
        copy = dict(self._copy)
        for diff in diffs:
            old, new = (self._inside(path) if path else None for path in (diff.old, diff.new))
            before = self._text(old, copy) if old else None
            if old and before is None and any(hunk.side("-") for hunk in diff.hunks):
                raise BadDiff(f"there is no file {old}")
            if new and new != old and self._text(new, copy) is not None:
                raise BadDiff(f"{new} is there already; change it with a diff against its lines")
            after = apply(diff, before or "")
            if not new and diff.hunks and after.strip():
                raise BadDiff(f"the diff deletes {old}, but does not hold all of its lines")
            if old:
                copy[old] = None
            if new:
                self._require_room(new, copy)
                copy[new] = after
        self._copy = copy

    def patch(self) -> str:
        """Paths count from the top of the enclosing repository, as `git apply` expects."""
        top = next(
            (each for each in (self._folder, *self._folder.parents) if (each / ".git").exists()), self._folder
        )
        parts = []
        for name, text in sorted(self._copy.items()):
            path = self._folder / name
            mode = "100755" if os.path.isfile(path) and path.stat().st_mode & 0o100 else "100644"
            parts.append(render(path.relative_to(top).as_posix(), self._originals[name], text, mode))
        return "".join(parts)

    def _inside(self, path: str) -> str:
        for prefix in (f"{self._shown_as}/", f"{self._shown_as.lstrip('/')}/", f"{self._folder}/"):
            is_own_subfolder = not prefix.startswith("/") and os.path.isdir(self._folder / prefix)
            shorter = path.removeprefix(prefix)
            if shorter != path and (not is_own_subfolder or os.path.lexists(self._folder / shorter)):
                path = shorter
                break
        name = _plain_path(path)
        if Path(os.path.realpath(self._folder / name)) != self._folder / name:
            raise BadDiff(f"{path} passes through a link, which may lead outside the folder")
        return name

    def _text(self, name: str, copy: Copy) -> str | None:
        if name not in self._originals:
            self._originals[name] = self._read(name)
        return copy.get(name, self._originals[name])

    def _read(self, name: str) -> str | None:
        path = self._folder / name
        if not os.path.lexists(path):
            return None
        if holds_secrets(Path(name)):  # a patch quotes the lines around its change
            raise BadDiff(f"{name} may hold secrets; say in words what has to change there")
        try:
            if path.is_file() and path.stat().st_size <= limits.CONTEXT_BYTES:
                return path.read_bytes().decode()
        except (OSError, UnicodeDecodeError):
            pass
        raise BadDiff(f"{name} is not a UTF-8 text file that can be patched")

    def _require_room(self, name: str, copy: Copy) -> None:
        folders = [each.as_posix() for each in PurePosixPath(name).parents[:-1]]
        under_a_file = any(
            os.path.isfile(self._folder / each) or copy.get(each) is not None for each in folders
        )
        if under_a_file or any(other.startswith(f"{name}/") for other in copy):
            raise BadDiff(f"{name} would need one name to be both a file and a folder")


def _plain_path(path: str) -> str:
    parts = PurePosixPath(path).parts
    if not parts or path.startswith(("/", "~/")) or ".." in parts:
        raise BadDiff(f"{path} reaches outside the folder")
    if any(part.lower() == ".git" or len(part.encode()) > 255 for part in parts) or set(path) & set('"\\\t'):
        raise BadDiff(f"{path} is not a path that a patch may change")
    return "/".join(parts)


def _recounted_inside(diff: FileDiff) -> str:
    for path in filter(None, (diff.old, diff.new)):
        _plain_path(path)
    return recounted(diff)
