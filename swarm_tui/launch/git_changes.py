"""What a branch or the index changes. Git only reads here, and runs no program that a repository names."""

import os
import subprocess
from pathlib import Path

from swarm_tui.domain import limits
from swarm_tui.domain.decoding import decode_text
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.plain import one_line, plain
from swarm_tui.domain.protocol import GitChanges
from swarm_tui.domain.secret_places import holds_secrets
from swarm_tui.host.paths import current_dir, storable

_MAIN_BRANCHES = ("origin/HEAD", "main", "master", "origin/main", "origin/master")
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/", "-M")
_SETTINGS = (
    "-c",
    "core.fsmonitor=false",
    "-c",
    "core.quotePath=false",
    "-c",
    "diff.suppressBlankEmpty=false",
)


def read_changes(base: str | None = None, staged: bool = False, context_lines: int = 3) -> GitChanges:
    """By default the branch and the working tree, new files too, against their merge base with `base`."""
    if not (top := _line(current_dir(), "rev-parse", "--show-toplevel")):
        raise _no_repository(current_dir())
    root = Path(storable(Path(top)))
    against, about = (["--cached"], "the staged changes") if staged else _merge_base(root, base)
    commands = {paths[-1]: [*against, "--", *paths] for paths in _changed_paths(root, against)}
    if not staged:
        untracked = _fields(root, "ls-files", "--others", "--exclude-standard", "-z")
        commands |= {path: ["--no-index", "--", os.devnull, path] for path in untracked if path[-1] != "/"}
    if len(commands) > limits.CONTEXT_FILES:
        raise Refused(f"The diff is over the limit of {limits.CONTEXT_FILES:,} files; name a nearer base.")
    diffs, left_out, room = {}, [], limits.CONTEXT_BYTES
    for path, arguments in sorted(commands.items()):
        data = b"" if holds_secrets(Path(path)) else _git(root, *_DIFF, f"-U{context_lines}", *arguments)
        if (room := room - len(data)) < 0:
            raise Refused(f"With {path}, the diff is over the limit of 8 MiB; name a nearer base.")
        if (text := decode_text(data)) and "\nBinary files " not in text.partition("\n@@")[0]:
            diffs[one_line(path)] = plain(text)
        else:
            left_out.append(one_line(path))
    if not diffs:
        but = f" but for {', '.join(left_out[:5])}, which cannot be sent" if left_out else ""
        raise Refused(f"The diff of {about} is empty{but}; change something, or name another base.")
    return GitChanges(root, about, diffs, tuple(left_out))


def _no_repository(here: Path) -> Refused:
    """In a container, git often refuses a repository for its owner, and then names the cure itself."""
    if not any(os.path.exists(each / ".git") for each in (here, *here.parents)):
        return Refused(f"{here} is not inside a git repository; run this from one.")
    command = ["git", "rev-parse", "--show-toplevel"]
    said = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False).stderr
    return Refused(f"Git will not open the repository here: {one_line(os.fsdecode(said), 400)}")


def _merge_base(root: Path, base: str | None) -> tuple[list[str], str]:
    def commit(name: str) -> str:
        return _line(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    if base and not commit(base):
        raise Refused(f"Git knows no ref {base!r}; name a branch, a tag or a commit.")
    # Where both a local and a remote main branch exist, the nearer fork point leaves out others' work.
    bases = {
        name: fork
        for name in ([base] if base else _MAIN_BRANCHES)
        if (tip := commit(name)) and (fork := _line(root, "merge-base", "HEAD", tip))
    }
    if not bases:
        what = f"{base} shares no history with HEAD" if base else "There is no main or master branch"
        raise Refused(f"{what}; name the ref to compare with.")
    branch = _line(root, "rev-parse", "--abbrev-ref", "HEAD")
    others = {name: fork for name, fork in bases.items() if name != branch} or bases
    name = min(others, key=lambda name: int(_line(root, "rev-list", "--count", f"{others[name]}..HEAD")))
    return [others[name]], one_line(
        f"{'the working tree' if branch in (name, 'HEAD') else branch} against {name}"
    )


def _changed_paths(root: Path, against: list[str]) -> list[list[str]]:
    """For a renamed file, its old path and its new one."""
    fields = iter(_fields(root, *_DIFF, "--name-status", "-z", *against, "--"))
    return [[next(fields) for _ in range(1 + (status[0] in "RC"))] for status in fields]


def _fields(root: Path, *arguments: str) -> list[str]:
    return [os.fsdecode(field) for field in _git(root, *arguments).split(b"\0") if field]


def _line(root: Path, *arguments: str) -> str:
    return os.fsdecode(_git(root, *arguments, may_fail=True)).strip()


def _git(root: Path, *arguments: str, may_fail: bool = False) -> bytes:
    command = ["git", "--no-optional-locks", "--literal-pathspecs", *_SETTINGS, *arguments]
    quiet = subprocess.DEVNULL
    try:
        with subprocess.Popen(command, cwd=root, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet) as git:
            assert git.stdout
            output = git.stdout.read(limits.CONTEXT_BYTES + 1)
    except OSError as error:
        raise Refused(f"Git cannot be run ({error.strerror}); install it.") from None
    if git.returncode > 1 and not may_fail and len(output) <= limits.CONTEXT_BYTES:
        raise Refused(f"`git {arguments[0]}` failed with status {git.returncode}; check the repository.")
    return output
