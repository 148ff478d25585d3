"""The lock on a journal, which its one writer holds, and the locks on the library as a whole."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swarm_tui.host.files import make_private_dir, private
from swarm_tui.host.paths import data_dir
from swarm_tui.library.folders import JOURNAL


def is_live(folder: Path) -> bool:
    try:
        with (folder / JOURNAL).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


@contextmanager
def taking_turns(job: str) -> Iterator[None]:
    """One process or thread at a time does this job. Raises OSError where the data folder is read-only."""
    make_private_dir(data_dir())
    with open(data_dir() / f"{job}.lock", "a", opener=private) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
