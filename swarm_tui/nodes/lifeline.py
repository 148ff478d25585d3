"""Ends our children's process groups when we end, however we end.

A small watcher process reads a pipe whose other end only we hold. Even SIGKILL closes that end, on
Linux and macOS alike, and the watcher then ends every group that is still enrolled. It runs this
file as a script, so the file imports nothing of ours.
"""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

_GRACE_SECONDS = 1.0


def enrolment() -> Callable[[], None]:
    """A `preexec_fn`. The child enrols itself, so there is no moment at which it could be missed."""
    pipe = _watcher()[0]

    def enrol() -> None:
        # The child starts even if the watcher has died.
        previous = signal.signal(signal.SIGPIPE, signal.SIG_IGN)
        _tell(pipe, b"+%d\n" % os.getpid())
        signal.signal(signal.SIGPIPE, previous)

    return enrol


def release(group: int) -> None:
    """Stop watching a group that has ended, since its id may be reused."""
    _tell(_watcher()[0], b"-%d\n" % group)


def groups_under(leader: int) -> set[int]:
    """Its own group, and any that its descendants have started, as agent CLIs do for their tools."""
    import psutil

    groups = {leader}
    with suppress(psutil.Error):
        for descendant in psutil.Process(leader).children(recursive=True):
            with suppress(OSError):
                groups.add(os.getpgid(descendant.pid))
    return groups


def signal_groups(groups: Iterable[int], number: signal.Signals) -> set[int]:
    """Returns the groups that still existed."""
    reached = set()
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):  # macOS raises the latter for a group of zombies
            os.killpg(group, number)
            reached.add(group)
    return reached


def _tell(pipe: int, line: bytes) -> None:
    with suppress(OSError):
        os.write(pipe, line)


@cache
def _watcher() -> tuple[int, object]:
    """The pipe, and the watcher's handle, which has to stay referenced."""
    import subprocess

    theirs, ours = os.pipe()
    process = subprocess.Popen(
        [sys.executable, "-P", __file__],
        stdin=theirs,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    os.close(theirs)
    return ours, process


def _watch() -> None:
    leaders: set[int] = set()
    for line in sys.stdin:
        (leaders.add if line[0] == "+" else leaders.discard)(int(line[1:]))
    groups = {group for leader in leaders for group in groups_under(leader)}
    if survivors := signal_groups(groups, signal.SIGTERM):
        time.sleep(_GRACE_SECONDS)
        signal_groups(survivors, signal.SIGKILL)


if __name__ == "__main__":
    _watch()
