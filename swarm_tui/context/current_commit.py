"""The git commit that a run saw, for the record of its decision."""

import os
import subprocess
from pathlib import Path

_PATIENCE_SECONDS = 1


def current_commit(folder: str | None) -> str | None:
    """Of the repository that holds the run's folder, or else the current one. Outside one, git is not run."""
    try:
        for start in map(Path, filter(None, (folder, os.getcwd()))):
            if any(os.path.exists(each / ".git") for each in (start, *start.parents)):
                found = subprocess.run(
                    ["git", "rev-parse", "--verify", "--quiet", "HEAD"],
                    cwd=start,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_PATIENCE_SECONDS,
                    check=True,
                )
                return found.stdout.decode("ascii", "ignore").strip()
    except (OSError, subprocess.SubprocessError):
        return None
    return None
