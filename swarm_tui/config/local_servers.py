"""Where local model servers may be."""

import os
import re

from swarm_tui.domain.errors import Refused
from swarm_tui.nodes.http.addresses import with_path
from swarm_tui.nodes.http.providers import PROVIDERS, provider_url

_SETTING = "SWARM_TUI_LOCAL_SERVERS"
_ENTRY = re.compile(r"(\w[\w.-]{0,40})\s*=\s*(https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/\S*)?)")


def local_servers() -> list[tuple[str, str]]:
    """Pairs of a provider and its URL."""
    setting = os.environ.get(_SETTING)
    if setting is None:
        return [(name, provider_url(name)) for name, preset in PROVIDERS.items() if preset.key_env is None]
    servers = []
    for entry in filter(None, map(str.strip, setting.split(","))):
        if not (found := _ENTRY.fullmatch(entry)):
            raise Refused(
                f"{_SETTING} holds {entry!r}; write each server as ollama=http://127.0.0.1:11434/v1."
            )
        servers.append((found[1].lower(), with_path(found[2], "")))
    return servers
