"""Questions to a server that call no model."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import httpx

from swarm_tui.nodes.http.addresses import ollama_url, with_path
from swarm_tui.nodes.http.client import client_for

OLLAMA_SECONDS = 5.0


@dataclass(frozen=True)
class Listing:
    status: int | None = None
    """None if nothing answered."""
    models: list[str] | None = None


async def look_up(
    url: str, headers: Mapping[str, str], seconds: float, question: Any = None
) -> tuple[int | None, dict[str, Any]]:
    """The status, or None if nothing answered, and the answer if it is a JSON object."""
    try:
        async with client_for(url, headers) as client, asyncio.timeout(seconds):
            response = await client.request("POST" if question else "GET", url, json=question)
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, OverflowError, ValueError):
        return None, {}
    try:
        answer = response.json()
    except (ValueError, RecursionError):
        answer = None
    return response.status_code, answer if isinstance(answer, dict) else {}


async def list_models(url: str, headers: Mapping[str, str], seconds: float) -> Listing:
    base = url.removesuffix("/chat/completions").removesuffix("/messages")
    status, answer = await look_up(with_path(base, "/models"), headers, seconds)
    try:
        # Ollama gives null for an empty list, and Google puts "models/" before each id.
        return Listing(status, [str(model["id"]).removeprefix("models/") for model in answer["data"] or ()])
    except (LookupError, TypeError):
        return Listing(status)


async def is_ollama(base: str, headers: Mapping[str, str]) -> bool:
    return "version" in (await look_up(ollama_url(base, "version"), headers, OLLAMA_SECONDS))[1]
