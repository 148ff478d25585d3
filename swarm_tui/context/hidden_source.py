"""Changes that `git diff` does not show as they are, though a review has to read them or know of them."""

import codecs
import difflib
import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from swarm_tui import limits
from swarm_tui.context.git_patch import FilePatch
from swarm_tui.context.noise import has_a_code_name, is_installed
from swarm_tui.host.git import git_fields, git_line, run_git
from swarm_tui.host.project import Project
from swarm_tui.text.decoding import Decoded, decode, decode_text

_LARGEST_FILE = limits.MIB
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_UNSEEN = re.compile(r"[\x01-\x08\x0b\x0e-\x1f\x80-\x9f]")
_STRAY = re.compile(r"[\0-\x08\x0e-\x1f\ufffd]")


def decoded_whole(patch: bytes) -> Decoded:
    """Control characters are spelt out. Cleaning would drop what follows an escape, and join two lines."""
    patch = re.sub(rb"\r(?!\n)", b"<0D>", patch).replace(b"\0", b"<00>")
    decoded = decode(patch)
    if not decoded or not decoded.text.startswith("diff --git "):
        decoded = Decoded(patch.decode(errors="replace"), None)
    return decoded._replace(text=_UNSEEN.sub(lambda unseen: f"<{ord(unseen[0]):02X}>", decoded.text))


def as_text(root: Path, fork: str, staged: bool, patch: FilePatch, context_lines: int) -> FilePatch:
    """Compares the file's two versions itself, where git takes one for binary and both are text."""
    path = patch.paths[-1]
    try:
        if patch.is_deleted:
            new = b""
        elif patch.is_link or staged:
            new = _blob(root, f":0:{path}") if staged else os.fsencode(os.readlink(root / path))
        else:
            with open(root / path, "rb") as file:
                new = file.read(_LARGEST_FILE + 1)
    except OSError:
        return replace(patch, problem="unreadable")
    after = _lines(new) if len(new) <= _LARGEST_FILE else None
    before = [] if patch.is_new or after is None else _lines(_blob(root, f"{fork}:{patch.paths[0]}"))
    if after is None or (before is None and not after):
        return replace(patch, data=b"", problem="binary")
    header = re.split(rb"\n(?:Binary files |--- )", patch.data)[0].rstrip(b"\n")
    hunks = [*difflib.unified_diff(before or [], after, n=context_lines, lineterm="")][2:]
    return replace(patch, data=b"\n".join([header, *map(str.encode, hunks), b""]), problem="")


def _blob(root: Path, name: str) -> bytes:
    return run_git(root, "cat-file", "blob", name, limit=_LARGEST_FILE).output


def _lines(data: bytes) -> list[str] | None:
    """None if it is not text. A few stray bytes do not make it so."""
    if data.startswith(_WIDE_MARKS):
        text = decode_text(data)
        if text is None or text.count("\n") * 2 < data.count(b"\n"):  # a false mark, on narrow text
            return None
    else:
        text = data.decode("utf-8-sig", "replace")
        if len(_STRAY.findall(text)) * 5 > len(text):
            return None
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def converted(root: Path) -> set[str]:
    """The tracked files that git passes through `ident`, or a filter that is set up, to compare them."""
    keys = git_line(
        root, "config", "--name-only", "--get-regexp", r"^filter\.[[:alnum:]_-]+\.(clean|process)$"
    )
    filters = {f":(attr:filter={key.split('.')[1]})" for key in keys.split()}
    return set(git_fields(root, "ls-files", "-z", "--", ":(attr:ident)", *sorted(filters)))


def newly_ignored(root: Path, fork: str, changed: Collection[str]) -> list[str]:
    """The untracked files that git ignores only for what the change does to a `.gitignore`."""
    if not any(path.rpartition("/")[2] == ".gitignore" for path in changed):
        return []
    from pathspec import GitIgnoreSpec  # slow to load

    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-per-directory=.gitignore")
    paths = [path for path in git_fields(root, *listing) if has_a_code_name(path) and not is_installed(path)]
    for rules in Project(root, fork).entries:
        folder, found, rest = rules.rpartition(".gitignore")
        if paths and found and not rest:
            lines = os.fsdecode(_blob(root, f"{fork}:{rules}")).splitlines()
            with suppress(ValueError):
                spec = GitIgnoreSpec.from_lines(lines)
                paths = [p for p in paths if not (p.startswith(folder) and spec.match_file(p[len(folder) :]))]
    return paths


def leads_to_unread(project: Project, link: str, left_out: Collection[str]) -> bool:
    """A link's diff is only its target's name, which is enough if that file is the base's or is read."""
    target = Path(os.path.realpath(project.root / link))
    if not target.is_relative_to(project.root):
        return True
    name = target.relative_to(project.root).as_posix()
    if any(f"{path}/".startswith(f"{name}/") for path in left_out):
        return True
    return not any(f"{path}/".startswith(f"{name}/") for path in project.entries)
