"""A folder as an importer sees it: read-only, and with no link that could lead to the user's other files."""

import os
from pathlib import Path
from typing import Any

from swarm_tui import limits
from swarm_tui.domain.importing import Source
from swarm_tui.host.files import read_json, read_text
from swarm_tui.text.masking import mask_well_known
from swarm_tui.text.plain import plain


class FolderSource(Source):
    def __init__(self, folder: Path, named: str | None = None) -> None:
        self._folder, self.named = folder.resolve(), named

    def names(self, folder: str = "") -> list[str]:
        return sorted(entry.name for entry in self._entries(folder) if entry.is_file(follow_symlinks=False))

    def folders(self, folder: str = "") -> list[str]:
        return sorted(entry.name for entry in self._entries(folder) if entry.is_dir(follow_symlinks=False))

    def text(self, path: str) -> str | None:
        if not (os.path.isfile(self._folder / path) and self._is_direct(path)):
            return None
        return mask_well_known(read_text(self._folder / path, limits.CONTEXT_BYTES))[0]

    def json(self, path: str) -> Any:
        if self.text(path) is None:
            return None
        return _clean(read_json(self._folder / path, limits.CONTEXT_BYTES))

    def modified(self, path: str) -> float:
        return max(0.0, round((self._folder / path).stat().st_mtime, 3))

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(self._folder / folder) as entries:
                return list(entries) if self._is_direct(folder) else []
        except OSError:
            return []

    def _is_direct(self, path: str) -> bool:
        return Path(os.path.realpath(self._folder / path)) == self._folder / path


def _clean(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _clean(each) for key, each in value.items()}
    if isinstance(value, list):
        return [*map(_clean, value)]
    return mask_well_known(plain(value))[0] if isinstance(value, str) else value
