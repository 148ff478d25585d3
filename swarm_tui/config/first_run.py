"""Whether to offer this machine's nodes at start-up: only with no config, and until the user declines."""

import os
from contextlib import suppress

from swarm_tui.host.files import make_private_dir
from swarm_tui.host.paths import config_file, data_dir

_DECLINED = "nodes-declined"


def offers_nodes() -> bool:
    return not (os.path.lexists(config_file()) or os.path.lexists(data_dir() / _DECLINED))


def remember_declined() -> None:
    with suppress(OSError):  # at worst, the offer is made again
        make_private_dir(data_dir())
        (data_dir() / _DECLINED).touch()
