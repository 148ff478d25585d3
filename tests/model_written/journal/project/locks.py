"""The lock on a journal, which its one writer holds, and the locks on the library as a whole."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from swarm_tui.host.files import make_private_dir, private
from swarm_tui.host.paths import data_dir
from swarm_tui.library.folders import JOURNAL

# Others hold the lock for a moment to see whether the run is live.
_TRIES, _PAUSE = 25, 0.02


def is_live(folder: Path) -> bool:
    try:
        with (folder / JOURNAL).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:
        return False
    return False


def take_journal(file: BinaryIO) -> bool:
    """Become its one writer until the file is closed. False if the run is live."""
    for _ in range(_TRIES):
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        time.sleep(_PAUSE)
    return False


@contextmanager
def taking_turns(job: str) -> Iterator[None]:
    """One process or thread at a time does this job. Raises OSError where the data folder is read-only."""
    make_private_dir(data_dir())
    with open(data_dir() / f"{job}.lock", "a", opener=private) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
