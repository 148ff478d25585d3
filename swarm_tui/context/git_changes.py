"""What a branch or the index changes. Git only reads here, and runs no program that a repository names."""

import os
import re
from pathlib import Path

from swarm_tui import limits
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.protocol import GitChanges
from swarm_tui.host.git import DIFF, git_fields, git_line, git_output, in_repository, run_git
from swarm_tui.host.paths import current_dir, storable
from swarm_tui.text.decoding import decode
from swarm_tui.text.plain import one_line, plain
from swarm_tui.text.secret_paths import holds_secrets

_MAIN_BRANCHES = ("origin/HEAD", "main", "master", "origin/main", "origin/master")
_LONE_RETURN = re.compile(rb"\r(?!\n)")


def read_changes(base: str | None = None, staged: bool = False, context_lines: int = 3) -> GitChanges:
    """By default the branch and the working tree, new files too, against their merge base with `base`."""
    if not (top := git_line(current_dir(), "rev-parse", "--show-toplevel")):
        raise _no_repository(current_dir())
    root = Path(storable(Path(top)))
    against, about = ("--cached", "the staged changes") if staged else _merge_base(root, base)
    tracked = {paths[-1]: paths for paths in _changed_paths(root, against)}
    untracked = set() if staged else set(git_fields(root, "ls-files", "--others", "--exclude-standard", "-z"))
    if len(changed := sorted(tracked.keys() | untracked)) > limits.CONTEXT_FILES:
        raise Refused(f"The diff is over the limit of {limits.CONTEXT_FILES:,} files; name a nearer base.")
    every_tracked = [path for paths in tracked.values() for path in paths]
    diffs, encodings, left_out, room = {}, {}, [], limits.CONTEXT_BYTES
    for path in changed:
        name, paths = _printable(path), tracked.get(path, [path])
        is_repository = path.endswith("/")
        if is_repository or any(holds_secrets(Path(each)) for each in paths):
            left_out.append(name)
            continue
        if path in untracked:
            arguments = ["--no-index", "--", os.devnull, path]
        else:
            arguments = [against, "--", *_exactly(paths, every_tracked)]
        data = git_output(root, *DIFF, f"-U{context_lines}", *arguments)
        if (room := room - len(data)) < 0:
            raise Refused(f"With {name}, the diff is over the limit of 8 MiB; name a nearer base.")
        # For git, only a newline ends a line.
        text, encoding = decode(_LONE_RETURN.sub(b" ", data)) or ("", None)
        if text and "\nBinary files " not in text.partition("\n@@")[0]:
            diffs[name] = plain(text)
            if encoding:
                encodings[name] = encoding
        elif data or path in untracked:
            left_out.append(name)
    if not diffs:
        but = f" but for {', '.join(left_out[:5])}, which cannot be sent" if left_out else ""
        raise Refused(f"The diff of {about} is empty{but}; change something, or name another base.")
    return GitChanges(root, about, diffs, tuple(left_out), encodings)


def _exactly(paths: list[str], among: list[str]) -> list[str]:
    """Where a file has become a folder, or the reverse, its path would take in the whole folder."""
    folders = tuple(f"{path}/" for path in paths)
    below = (each for each in among if each.startswith(folders) and each not in paths)
    return [*(f":(literal){path}" for path in paths), *(f":(literal,exclude){path}" for path in below)]


def _printable(path: str) -> str:
    """Escaped rather than cleaned, so that two files never get one name."""
    text = os.fsencode(path).decode(errors="backslashreplace")
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _no_repository(here: Path) -> Refused:
    """In a container, git often refuses a repository for its owner, and then names the cure itself."""
    if not in_repository(here):
        return Refused(f"{here} is not inside a git repository; run this from one.")
    said = run_git(here, "rev-parse", "--show-toplevel").error
    return Refused(f"Git will not open the repository here: {said}")


def _merge_base(root: Path, base: str | None) -> tuple[str, str]:
    def commit(name: str) -> str:
        return git_line(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    if base and ("\0" in base or not commit(base)):
        raise Refused(f"Git knows no ref {base!r}; name a branch, a tag or a commit.")
    if not base and not commit("HEAD"):
        return git_line(root, "hash-object", "-t", "tree", os.devnull), "the files of a first commit"
    # Where both a local and a remote main branch exist, the nearer fork point leaves out others' work.
    bases = {
        name: fork
        for name in ([base] if base else _MAIN_BRANCHES)
        if (tip := commit(name)) and (fork := git_line(root, "merge-base", "HEAD", tip))
    }
    if not bases:
        raise _no_base(root, base or next(filter(commit, _MAIN_BRANCHES), None))
    branch = git_line(root, "rev-parse", "--abbrev-ref", "HEAD")
    others = {name: fork for name, fork in bases.items() if name != branch} or bases
    name = min(others, key=lambda name: int(git_line(root, "rev-list", "--count", f"{others[name]}..HEAD")))
    return others[name], one_line(
        f"{'the working tree' if branch in (name, 'HEAD') else branch} against {name}"
    )


def _no_base(root: Path, unrelated: str | None) -> Refused:
    what = f"{unrelated} shares no history with HEAD" if unrelated else "There is no main or master branch"
    if git_line(root, "rev-parse", "--is-shallow-repository") == "true":
        return Refused(f"{what} in this shallow clone; fetch the whole history of both branches.")
    return Refused(f"{what}; name the ref to compare with, or HEAD for what is not committed yet.")


def _changed_paths(root: Path, against: str) -> list[list[str]]:
    """For a renamed file, its old path and its new one. Counting lines leaves out what was only touched."""
    fields = iter(git_fields(root, *DIFF, "--numstat", "-z", against, "--"))
    named = (counts.split("\t", 2)[2] for counts in fields)
    return [[path] if path else [next(fields), next(fields)] for path in named]
