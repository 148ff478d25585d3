"""For each changed file, its diff as text, or the reason why it is left out."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from swarm_tui.context import hidden_source
from swarm_tui.context.git_patch import FilePatch, untracked_patch
from swarm_tui.context.noise import MAY_BE_CODE, Noise, is_installed, is_too_large, may_be_code
from swarm_tui.host.project import Project
from swarm_tui.text.decoding import Decoded, decode

_LFS_POINTER = re.compile(rb" @@\n[ +]version https://git-lfs\S+\n[-+]oid sha256:")
_BASE64 = re.compile(rb"(?:[A-Za-z0-9+/]{72,}+={0,2}(?:\\n)?)++")


@dataclass
class ChangeReader:
    project: Project
    noise: Noise | None
    fork: str
    staged: bool
    context_lines: int
    patches: Mapping[str, FilePatch | None]
    """An untracked file comes without one."""

    def read_all(self) -> Iterator[tuple[str, Decoded | str]]:
        """Each path with its diff, or why it is left out."""
        root, left_out, links = self.project.root, [], {}
        for path in sorted(self.patches):
            read = self._read(path)
            if isinstance(read, str):
                left_out.append(path)
            elif self.noise and self._is_link(path):
                links[path] = read
                continue
            yield path, read
        for path, read in links.items():
            is_unread = hidden_source.leads_to_unread(self.project, path, left_out)
            yield (
                path,
                self._reason(FilePatch((path,)), "a link to a file that is not read") if is_unread else read,
            )
        if self.noise and not self.staged:
            for path in hidden_source.newly_ignored(root, self.fork, self.patches):
                excluded = self.noise.by_name(path) == "excluded"
                yield path, "excluded" if excluded else "ignored only since this change"

    def _read(self, path: str) -> Decoded | str:
        tracked, noise = self.patches[path], self.noise
        if noise and noise.by_name(path) == "excluded":
            return "excluded"
        if noise and not tracked and is_installed(path):
            return "vendored"
        patch = tracked or untracked_patch(self.project.root, path)
        if any(map(self.project.holds_secrets, patch.paths)):
            return self._reason(patch, "may hold secrets")
        why = noise.why_left_out(patch) if noise else ""
        if why:
            return why
        if noise and self._is_rewritten(patch):
            return self._reason(patch, "behind a git filter")
        is_binary = patch.problem == "binary" or b"\0" in patch.data
        if noise and is_binary and path not in self._converted:  # git may keep such a file encrypted
            patch = hidden_source.as_text(
                self.project.root, self.fork, self.staged, patch, self.context_lines
            )
            if not patch.is_deleted and not may_be_code(patch, "binary"):
                return "binary"
        data = (
            _BASE64.sub(b"[base64 left out]", patch.data) if path.lower().endswith(".ipynb") else patch.data
        )
        why = patch.problem or ("too large" if noise and is_too_large(path, data) else "")
        if why:
            return self._reason(patch, why)
        return hidden_source.decoded_whole(data) if noise else decode(data) or "binary"

    def _reason(self, patch: FilePatch, why: str) -> str:
        if not self.noise or why in ("a submodule", "another repository", "not merged yet"):
            return why
        if may_be_code(patch, why):
            return why + MAY_BE_CODE
        return why if why in ("may hold secrets", "too large") else "binary"

    def _is_link(self, path: str) -> bool:
        patch = self.patches[path]
        return patch.is_link if patch else (self.project.root / path).is_symlink()

    def _is_rewritten(self, patch: FilePatch) -> bool:
        """Its diff is that of a pointer, or of what an attribute from this very change makes of it."""
        return bool(_LFS_POINTER.search(patch.data)) or (
            self._changes_attributes and patch.paths[-1] in self._converted
        )

    @cached_property
    def _changes_attributes(self) -> bool:
        return any(path.rpartition("/")[2] == ".gitattributes" for path in self.patches)

    @cached_property
    def _converted(self) -> set[str]:
        return hidden_source.converted(self.project.root)
