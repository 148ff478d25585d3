"""A run's folder: naming it, making it, and finding it from what the user typed."""

import fcntl
import os
import re
import shutil
import unicodedata
from contextlib import suppress
from pathlib import Path

from swarm_tui.domain.errors import Refused
from swarm_tui.host.files import make_private_dir, private
from swarm_tui.host.paths import data_dir

JOURNAL = "journal.jsonl"
_RUN_ID = re.compile(r"(\d+)-.*", re.ASCII)
_SLUG_CHARS = 40
_COUNTER = "last-run-number"


def runs_dir() -> Path:
    return data_dir() / "runs"


def run_ids() -> list[str]:
    """Oldest first."""
    try:
        names = os.listdir(runs_dir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(filter(_RUN_ID.fullmatch, names), key=run_number)


def run_number(run_id: str) -> int:
    return int(run_id.partition("-")[0])


def create_run_folder(question: str) -> Path:
    """Numbers are dealt under a lock and never used twice, so a number always means the same run."""
    try:
        make_private_dir(runs_dir())
        with open(data_dir() / _COUNTER, "a+", opener=private) as counter:
            fcntl.flock(counter, fcntl.LOCK_EX)
            counter.seek(0)
            last = counter.read().strip()
            number = max(int(last) if last.isdecimal() else 0, *map(run_number, run_ids()[-1:]), 0) + 1
            counter.truncate(0)
            counter.write(str(number))
            folder = runs_dir() / f"{number:03}-{slug(question)}"
            folder.mkdir(mode=0o700)
    except OSError as error:
        raise Refused(
            f"Cannot make a run's folder in {runs_dir()}: {error.strerror}; "
            "mend that, or name another place in SWARM_TUI_HOME."
        ) from None
    return folder


def discard_run_folder(folder: Path) -> None:
    """For a run that never came to be. Nobody has seen its number, so that is given back."""
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError), open(data_dir() / _COUNTER, "a+", opener=private) as counter:
        fcntl.flock(counter, fcntl.LOCK_EX)
        counter.seek(0)
        if counter.read().strip() == str(run_number(folder.name)):
            counter.truncate(0)
            counter.write(str(run_number(folder.name) - 1))


def slug(question: str) -> str:
    ascii_text = unicodedata.normalize("NFKD", question[:400]).encode("ascii", "ignore").decode().lower()
    joined = "-".join(re.findall(r"[a-z0-9]+", ascii_text.replace("'", "")))
    if len(joined) > _SLUG_CHARS:
        joined = joined[: _SLUG_CHARS + 1].rpartition("-")[0] or joined[:_SLUG_CHARS]
    return joined or "run"


def find_run(name: str) -> Path:
    """`name` is an id, its number, a unique prefix, `last`, or a run's folder."""
    ids = run_ids()
    if name == "last":
        matches = ids[-1:]
    elif name in ids:
        matches = [name]
    elif name.isascii() and name.isdecimal():
        matches = [each for each in ids if each.partition("-")[0].lstrip("0") == name.lstrip("0")]
    elif name and os.path.isfile(Path(os.path.expanduser(name)) / JOURNAL):
        return Path(os.path.expanduser(name)).resolve()
    else:
        matches = [each for each in ids if name and name in (each[: len(name)], _slug_of(each)[: len(name)])]
    if len(matches) > 1:
        raise Refused(f"{name!r} fits {len(matches)} runs ({', '.join(matches[-3:])}); give more of the id.")
    if not matches:
        cure = f"the latest is {ids[-1]}" if ids else "none is saved yet, so start one first"
        raise Refused(f"There is no run {name!r}; {cure}.")
    return runs_dir() / matches[0]


def _slug_of(run_id: str) -> str:
    return run_id.partition("-")[2]
