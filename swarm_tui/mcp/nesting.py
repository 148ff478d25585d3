"""A node must not convene a panel of its own, whose nodes could do the same."""

import os
from contextlib import suppress

import psutil

from swarm_tui.domain.errors import Refused

_MARK = "SWARM_RUN"


def refuse_inside_a_run() -> None:
    if run := os.environ.get(_MARK) or _run_of_an_ancestor():
        raise Refused(
            f"This server belongs to a node of run {run}, and a node cannot start or resume a run; "
            "answer with what you have."
        )


def _run_of_an_ancestor() -> str | None:
    """Clients often start a server with a bare environment, but the node's own process keeps the mark."""
    for ancestor in psutil.Process().parents():
        with suppress(psutil.Error, OSError):
            if run := ancestor.environ().get(_MARK):
                return run
    return None
