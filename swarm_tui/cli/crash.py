"""Reports an unexpected exception with a short message, and writes a log with secrets masked."""

import os
import platform
import sys
import time
import traceback
from importlib.metadata import version

from swarm_tui.host.files import make_private_dir, private
from swarm_tui.host.paths import data_dir
from swarm_tui.text.masking import mask_values, mask_well_known, secret_values

_secrets: set[str] = set()
_runs: list[str] = []


def remember_run(run_id: str, secrets: set[str]) -> None:
    """Record a run, so that a crash report can name it and mask its secrets."""
    _runs.append(run_id)
    _secrets.update(secrets)


def report_crash(error: BaseException) -> None:
    versions = f"swarm-tui {version('swarm-tui')}, Python {platform.python_version()}, {platform.system()}"
    text = f"{versions}\n\n{''.join(traceback.format_exception(error))}"
    text = mask_well_known(mask_values(text, {*_secrets, *secret_values(os.environ)}))[0]
    path = data_dir() / "crashes" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"
    try:
        make_private_dir(path.parent)
        with open(path, "w", encoding="utf-8", errors="replace", opener=private) as log:
            log.write(text)
        where = f"The details are in {path}"
    except OSError:
        where = text
    print(f"swarm-tui hit a bug of its own ({type(error).__name__}). {where}", file=sys.stderr)
    if _runs:
        print(f"Finished calls are saved. Go on with: swarm-tui resume {_runs[-1]}", file=sys.stderr)
