"""The terminal that a command runs in."""

import os
import sys
from contextlib import suppress


def has_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def take_keyboard() -> None:
    """Read keys from the terminal even if the question or context came through a pipe on standard input."""
    if not os.isatty(0):
        with suppress(OSError):
            os.dup2(os.open(os.ttyname(1), os.O_RDWR), 0)
