"""A folder with edits applied. They are kept in memory, and the folder itself is only read."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from swarm_tui.host.git import repository_top
from swarm_tui.host.project import Absent, Project, Withheld
from swarm_tui.text.edits.hunks import BadEdit, FileEdit
from swarm_tui.text.edits.patches import Version, render
from swarm_tui.text.edits.placing import apply_edit

Files = dict[str, Version | None]
"""By path within the folder, with None where there is no file. An edited file's `path` is where it was."""


class EditedFolder:
    def __init__(self, folder: Path, shown_as: str = ".", revision: str | None = None) -> None:
        """`shown_as` is how prompts spell the folder, which models tend to copy into their paths."""
        self.folder, self._shown_as, self._project = folder, shown_as, Project(folder, revision)
        self._originals: Files = {}
        self.files: Files = {}
        """Those that an edit has touched."""

    def take(self, edits: Iterable[FileEdit]) -> None:
        """All of them, or none."""
        files = dict(self.files)
        for edit in edits:
            old, new = (self._inside(path) if path else None for path in (edit.old, edit.new))
            before = self._current(old, files) if old else None
            if old and not before and (old != new or any(hunk.side("-") for hunk in edit.hunks)):
                raise BadEdit(f"there is no file {old}")
            if new and new != old and self._current(new, files):
                raise BadEdit(f"{new} is there already; change it with a diff against its lines")
            text = apply_edit(edit, before.text if before else "")
            if not new and edit.hunks and text.strip():
                raise BadEdit(f"the diff deletes {old}, but does not hold all of its lines")
            if old and not edit.keeps_old:
                files[old] = None
            if new:
                self._require_room(new, files)
                after = replace(before or Version(new, ""), text=text)
                files[new] = after if edit.executable is None else replace(after, executable=edit.executable)
        self.files = files

    def patch(self, since: Files | None = None) -> str:
        """Against the folder, or an earlier value of `files`. Paths count from the top of the repository."""
        earlier, prefix = (
            self._originals | (since or {}),
            self.folder.relative_to(repository_top(self.folder)),
        )

        def at(name: str, files: Files) -> Version | None:
            file = files.get(name)
            return file and replace(file, path=(prefix / name).as_posix())

        gone = {name for name, file in self.files.items() if not file and earlier[name]}
        sources = {file.path: name for name, file in self.files.items() if file and not earlier[name]}
        renamed = {sources[old]: old for old in gone & sources.keys()}
        return "".join(
            render(at(renamed.get(name, name), earlier), at(name, self.files))
            for name in sorted(self.files.keys() - renamed.values())
        )

    def _inside(self, path: str) -> str:
        for prefix in (f"{self._shown_as}/", f"{self._shown_as.lstrip('/')}/", f"{self.folder}/"):
            is_own_subfolder = not prefix.startswith("/") and os.path.isdir(self.folder / prefix)
            shorter = path.removeprefix(prefix)
            if shorter != path and (not is_own_subfolder or os.path.lexists(self.folder / shorter)):
                path = shorter
                break
        name = plain_path(path)
        if Path(os.path.realpath(self.folder / name)) != self.folder / name:
            raise BadEdit(f"{path} passes through a link, which may lead outside the folder")
        return name

    def _current(self, name: str, files: Files) -> Version | None:
        if name not in self._originals:
            self._originals[name] = self._read(name)
        return files.get(name, self._originals[name])

    def _read(self, name: str) -> Version | None:
        try:
            text = self._project.data(name).decode()
        except Absent:
            return None
        except Withheld as why:  # a patch quotes the lines around its change
            raise BadEdit(f"{name} cannot be edited, as {why}; say in words what has to change") from None
        except UnicodeDecodeError:
            raise BadEdit(f"{name} is not a UTF-8 text file that can be patched") from None
        return Version(name, text, os.access(self.folder / name, os.X_OK))

    def _require_room(self, name: str, files: Files) -> None:
        folders = [each.as_posix() for each in PurePosixPath(name).parents[:-1]]
        under_a_file = any(os.path.isfile(self.folder / each) or files.get(each) for each in folders)
        if under_a_file or any(other.startswith(f"{name}/") for other in files):
            raise BadEdit(f"{name} would need one name to be both a file and a folder")


def plain_path(path: str) -> str:
    """A model's path, if it stays inside whichever folder it is taken from."""
    parts = PurePosixPath(path).parts
    if not parts or path.startswith(("/", "~/")) or ".." in parts:
        raise BadEdit(f"{path} reaches outside the folder")
    is_odd = set(path) & set('"\\') or not path.isprintable()
    if is_odd or any(part.lower() == ".git" or len(part.encode()) > 255 for part in parts):
        raise BadEdit(f"{path} is not a path that a patch may change")
    return "/".join(parts)
