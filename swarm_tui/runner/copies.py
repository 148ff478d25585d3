"""The copy of a project that a command runs on. The project itself is only read.

An overlay holds just the changed files, and the kernel shows the project through it, so its cost does not
depend on the project's size. Where there are no overlays, every file is copied.
"""

import os
import re
import shutil
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from swarm_tui.host.scratch import Scratch
from swarm_tui.runner.revisions import LINK, Blob

_POINTS_AT_THE_PROJECT = ("*.pth", "*.egg-link", "__editable__*.py", "_editable_impl_*.py")
_LARGEST_SCRIPT = 64 * 1024


@dataclass(frozen=True)
class Copy:
    root: Path
    """The project."""
    is_overlay: bool
    _scratch: Scratch = field(default_factory=Scratch)
    """Whoever makes a copy has to `remove` it."""

    @property
    def scratch(self) -> Path:
        return self._scratch.path

    @property
    def files(self) -> Path:
        return self.scratch / "copy" / self.root.name

    @property
    def work(self) -> Path:
        """The overlay's own work folder."""
        return self.scratch / "work"

    @property
    def temporary(self) -> Path:
        return self.scratch / "tmp"

    @property
    def home(self) -> Path:
        return self.scratch / "home"

    @property
    def shared_memory(self) -> Path:
        """Stands at /dev/shm, so that what is written there is counted too."""
        return self.scratch / "shm"

    def fill(self, changes: Mapping[str, Blob | None]) -> None:
        """`changes` are by path from the root, with None for a file that is to be absent."""
        for folder in (self.files, self.work, self.temporary, self.home, self.shared_memory):
            folder.mkdir(parents=True)
        if not self.is_overlay:
            self._copy_folder(self.root, self.files)
        for name, blob in sorted(changes.items(), key=lambda each: each[1] is not None):
            self._put(name, blob)

    def moved(self, text: str) -> str:
        """With the copy's path in the place of the project's."""
        return re.sub(rf"(?<![\w.-]){re.escape(str(self.root))}(?![\w.-])", lambda _: str(self.files), text)

    def relocate(self) -> None:
        """For a copy that cannot stand at the project's path: point links and editable installs at it.

        Otherwise tests would import the untouched code, and pass.
        """
        for folder, folders, files in os.walk(self.files):
            for path in (Path(folder, name) for name in (*folders, *files)):
                if path.is_symlink():
                    if (target := self.moved(os.readlink(path))) != os.readlink(path):
                        path.unlink()
                        path.symlink_to(target)
                elif _may_name_the_project(path):
                    before = path.read_bytes()
                    if (
                        after := os.fsencode(self.moved(os.fsdecode(before)))
                    ) != before and b"\0" not in before:
                        path.unlink()
                        path.write_bytes(after)
                        path.chmod(0o755)

    def remove(self) -> None:
        self._scratch.remove()

    def written(self) -> Iterator[tuple[Path, os.stat_result]]:
        """The files that are new or changed since the copy was made, in the project or elsewhere."""
        for folder, _, files in os.walk(self.scratch):
            for path in (Path(folder, name) for name in files):
                with suppress(OSError):
                    status = path.lstat()
                    if status.st_mtime_ns >= self._scratch.made_at and not self._is_as_copied(path, status):
                        yield path, status

    def _is_as_copied(self, path: Path, status: os.stat_result) -> bool:
        """A file keeps its date when it is copied, and that date may lie ahead."""
        with suppress(OSError, ValueError):
            return (self.root / path.relative_to(self.files)).lstat().st_mtime_ns == status.st_mtime_ns
        return False

    def _copy_folder(self, source: Path, target: Path) -> None:
        """Sockets, pipes and what cannot be read are left out."""
        for entry in os.scandir(source):
            with suppress(PermissionError, FileNotFoundError):
                if entry.is_symlink() or entry.is_file():
                    shutil.copy2(entry, target / entry.name, follow_symlinks=False)
                elif entry.is_dir() and Path(entry) not in (self.scratch, Path.home().resolve()):
                    (target / entry.name).mkdir()
                    self._copy_folder(Path(entry), target / entry.name)

    def _put(self, name: str, blob: Blob | None) -> None:
        path, original = self.files / name, self.root / name
        for folder in reversed(Path(name).parents[:-1]):
            if (each := self.files / folder).is_symlink() or not each.is_dir():  # never write through a link
                each.unlink(missing_ok=True)
                each.mkdir()
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
        if not blob:
            if self.is_overlay and os.path.lexists(original):
                os.mknod(path, stat.S_IFCHR)  # how an overlay marks a deleted file
        elif blob.mode == LINK:
            path.symlink_to(os.fsdecode(blob.content))
        else:
            path.write_bytes(blob.content)
            path.chmod(0o755 if blob.mode & 0o100 else 0o644)
            # Python trusts a cached module whose source has the same size, and the same second.
            changed_at = max(time.time(), original.stat().st_mtime + 1 if original.exists() else 0)
            os.utime(path, (changed_at, changed_at))


def _may_name_the_project(path: Path) -> bool:
    if path.parent.name == "site-packages":
        return path.is_file() and any(map(path.match, _POINTS_AT_THE_PROJECT))
    is_script = path.parent.name == "bin" and (path.parent.parent / "pyvenv.cfg").exists()
    return is_script and path.is_file() and path.stat().st_size < _LARGEST_SCRIPT
