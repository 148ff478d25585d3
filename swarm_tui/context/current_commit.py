"""The git commit that a run saw, for the record of its decision."""

import os
from contextlib import suppress
from pathlib import Path

from swarm_tui.domain.errors import Refused
from swarm_tui.host.git import in_repository, run_git

_TIMEOUT_SECONDS = 1


def current_commit(folder: str | None) -> str | None:
    """Of the repository that holds the run's folder, or else the current one. Outside one, git is not run."""
    with suppress(OSError, Refused):
        for start in filter(in_repository, map(Path, filter(None, (folder, os.getcwd())))):
            found = run_git(start, "rev-parse", "--verify", "--quiet", "HEAD", timeout=_TIMEOUT_SECONDS)
            return found.output.decode("ascii", "ignore").strip() or None
    return None
