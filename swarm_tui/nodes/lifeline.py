"""Ends our children's process groups when we end, however we end.

A small watcher process reads a pipe whose other end only we hold. Even SIGKILL closes that end, on
Linux and macOS alike, and the watcher then ends every group that is still enrolled. It runs this
file as a script, so the file imports nothing of ours.
"""

import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

_GRACE_SECONDS = 1.0


def enrolment() -> Callable[[], None]:
    """A `preexec_fn`. The child enrols itself, so there is no moment at which it could be missed."""
    pipe = _watcher()[0]

    def enrol() -> None:
        previous = signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # a dead watcher must not cost us the child
        _tell(pipe, b"+%d\n" % os.getpid())
        signal.signal(signal.SIGPIPE, previous)

    return enrol


def release(group: int) -> None:
    """The group has ended, and its number may soon be another's."""
    _tell(_watcher()[0], b"-%d\n" % group)


def _tell(pipe: int, line: bytes) -> None:
    with suppress(OSError):
        os.write(pipe, line)


@cache
def _watcher() -> tuple[int, object]:
    """The pipe, and the watcher's handle, which has to stay referenced."""
    import subprocess

    theirs, ours = os.pipe()
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", __file__],
        stdin=theirs,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    os.close(theirs)
    return ours, process


def _watch() -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
    if survivors := {group for group in groups if _signal(group, signal.SIGTERM)}:
        time.sleep(_GRACE_SECONDS)
        for group in survivors:
            _signal(group, signal.SIGKILL)


def _signal(group: int, number: signal.Signals) -> bool:
    try:
        os.killpg(group, number)
    except OSError:
        return False
    return True


if __name__ == "__main__":
    _watch()
