"""Where local model servers may be, and which models a server lists."""

import asyncio
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from swarm_tui.domain.errors import Refused
from swarm_tui.nodes.http.addresses import is_loopback, with_path
from swarm_tui.nodes.http.providers import PROVIDERS

_SETTING = "SWARM_TUI_LOCAL_SERVERS"
_ENTRY = re.compile(r"(\w[\w.-]{0,40})\s*=\s*(https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/\S*)?)")


@dataclass(frozen=True)
class Listing:
    status: int | None = None
    """None if nothing answered."""
    models: list[str] | None = None


def local_servers() -> list[tuple[str, str]]:
    """Pairs of a provider and its URL."""
    setting = os.environ.get(_SETTING)
    if setting is None:
        return [(name, preset.url) for name, preset in PROVIDERS.items() if preset.key_env is None]
    servers = []
    for entry in filter(None, map(str.strip, setting.split(","))):
        if not (found := _ENTRY.fullmatch(entry)):
            raise Refused(
                f"{_SETTING} holds {entry!r}; write each server as ollama=http://127.0.0.1:11434/v1."
            )
        servers.append((found[1].lower(), with_path(found[2], "")))
    return servers


async def list_models(url: str, headers: Mapping[str, str], seconds: float) -> Listing:
    import httpx

    base = url.removesuffix("/chat/completions").removesuffix("/messages")
    try:
        async with httpx.AsyncClient(trust_env=not is_loopback(url), timeout=None) as client:
            response = await asyncio.wait_for(
                client.get(with_path(base, "/models"), headers=dict(headers)), seconds
            )
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, OverflowError, ValueError):
        return Listing()
    try:
        # Ollama gives null for none.
        return Listing(response.status_code, [str(model["id"]) for model in response.json()["data"] or ()])
    except (ValueError, LookupError, TypeError, RecursionError):
        return Listing(response.status_code)
