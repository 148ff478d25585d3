"""The text of a repository's files, as the working tree or the index has them."""

import os
from collections.abc import Callable, Collection
from functools import cache, cached_property
from pathlib import Path

from swarm_tui import limits
from swarm_tui.host.git import DIFF, run_git
from swarm_tui.text.decoding import decode_text
from swarm_tui.text.masking import mask_and_count, secret_values
from swarm_tui.text.plain import plain
from swarm_tui.text.secret_paths import holds_secrets

_LONGEST_LISTING = 256 * limits.MIB
_MOST_WORDS_FOR_GREP = 100


class Repository:
    """Only files that git knows and does not ignore are opened, so a model may name the path.

    A repository that is gone has no files.
    """

    def __init__(self, root: Path, staged: bool = False) -> None:
        self.root, self._staged = root, staged
        self._real_path: Callable[[str], str] = cache(os.path.realpath)
        self._lines: dict[str, list[str]] = {}

    @cached_property
    def paths(self) -> set[str]:
        untracked = () if self._staged else ("--others", "--exclude-standard")
        return self._listed("ls-files", "-z", "--cached", *untracked)

    def committed(self, since: str) -> set[str]:
        """The files that commits since then have changed, and that have no other change."""
        status = self._listed("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
        return self._changed(since, "HEAD") - {entry[3:] for entry in status}

    def may_hold(self, words: Collection[str]) -> set[str]:
        """Git's search takes one pass for each word, so for many words it is quicker to read every file."""
        if len(words) > _MOST_WORDS_FOR_GREP:
            return self.paths
        patterns = (argument for word in words for argument in ("-e", word))
        where = "--cached" if self._staged else "--untracked"
        return self._listed("grep", "--no-recurse-submodules", "--no-color", "-lzIFw", where, *patterns)

    def unmasked(self, path: str, limit: int = limits.CONTEXT_BYTES) -> str:
        """For searching only. Empty for a link, a binary file or a place for secrets."""
        if path not in self.paths or holds_secrets(Path(path)):
            return ""
        file = os.path.join(self.root, path)
        try:
            if self._staged and path in self._unstaged:
                data = run_git(self.root, "cat-file", "blob", f":0:{path}", limit=limit).output
            elif os.path.isfile(file) and self._has_no_link(file) and os.path.getsize(file) <= limit:
                with open(file, "rb", buffering=0) as opened:
                    data = opened.readall()
            else:
                return ""
        except OSError:
            return ""
        # For git, only a newline ends a line.
        return "" if b"\0" in data else decode_text(data.replace(b"\r\n", b"\n").replace(b"\r", b" ")) or ""

    def lines(self, path: str) -> list[str]:
        """With secrets masked."""
        if path not in self._lines:
            text = mask_and_count(plain(self.unmasked(path)), self._secrets, path)[0]
            self._lines[path] = text.removesuffix("\n").split("\n") if text else []
        return self._lines[path]

    @cached_property
    def _unstaged(self) -> set[str]:
        return self._changed()

    @cached_property
    def _secrets(self) -> list[str]:
        return secret_values(os.environ)

    def _has_no_link(self, file: str) -> bool:
        folder = os.path.dirname(file)
        return self._real_path(folder) == folder and not os.path.islink(file)

    def _changed(self, *against: str) -> set[str]:
        """It may also hold files that were only touched."""
        return self._listed(*DIFF, "--no-renames", "--name-only", "-z", *against, "--")

    def _listed(self, *arguments: str) -> set[str]:
        if not self.root.is_dir():
            return set()
        output = run_git(self.root, *arguments, limit=_LONGEST_LISTING).output
        return {os.fsdecode(each) for each in output.split(b"\0") if each}
