"""Whether to offer the nodes of this machine unasked: only while there is no config, and until declined."""

import os
from contextlib import suppress

from swarm_tui.host.files import make_private_dir
from swarm_tui.host.paths import config_file, data_dir

_DECLINED = "nodes-declined"


def offers_nodes() -> bool:
    return not (os.path.lexists(config_file()) or os.path.lexists(data_dir() / _DECLINED))


def remember_declined() -> None:
    with suppress(OSError):  # the worst that follows is the same offer again
        make_private_dir(data_dir())
        (data_dir() / _DECLINED).touch()
