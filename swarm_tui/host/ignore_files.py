"""What `.gitignore` files say about a folder that git cannot be asked about, such as an unpacked archive."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from swarm_tui.host.files import read_text
from swarm_tui.host.git import repository_top


class IgnoreFiles:
    def __init__(self, root: Path, always: tuple[str, ...]) -> None:
        """`always` holds the names of folders that are ignored whatever the files say."""
        self._root, self._top, self._always = root, repository_top(root), always
        self._specs: dict[Path, GitIgnoreSpec] = {}

    def ignores(self, name: str) -> bool:
        path = self._root / name
        folders = (folder for folder in path.parents if self._top in folder.parents)
        return self._matches(path) or any(self._matches(folder, "/") for folder in folders)

    def walk(self) -> Iterator[str]:
        """A folder that is a link or cannot be read is not entered, but yielded itself."""
        for here, folders, files in os.walk(self._root):
            names = (name for name in folders if name not in self._always)
            folders[:] = [name for name in names if not self._matches(Path(here, name), "/")]
            shut = [name for name in folders if _is_shut(Path(here, name))]
            for name in (*shut, *files):
                if not self.ignores(relative := Path(here, name).relative_to(self._root).as_posix()):
                    yield relative

    def _matches(self, path: Path, suffix: str = "") -> bool:
        for folder in path.parents:  # the nearest file that has a say decides
            verdict = self._spec(folder).check_file(path.relative_to(folder).as_posix() + suffix).include
            if verdict is not None or folder == self._top:
                return bool(verdict)
        return False

    def _spec(self, folder: Path) -> GitIgnoreSpec:
        if folder not in self._specs:
            files = filter(os.path.isfile, (folder / ".git/info/exclude", folder / ".gitignore"))
            self._specs[folder] = GitIgnoreSpec.from_lines([])
            for line in (line for file in files for line in read_text(file).split("\n")):
                with suppress(ValueError):  # git passes over a pattern that it cannot read, and so do we
                    self._specs[folder] += GitIgnoreSpec.from_lines([line])
        return self._specs[folder]


def _is_shut(folder: Path) -> bool:
    return os.path.islink(folder) or not os.access(folder, os.R_OK)
