"""Runs the fetcher, and passes on what it says."""

import json
import os
import sys
from collections.abc import AsyncGenerator, Mapping
from typing import Any

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import OnProgress, Progress
from swarm_tui.nodes.embedded.sources import Source
from swarm_tui.nodes.process import Child, exit_error, spawn


async def download(source: Source, progress: OnProgress, env: Mapping[str, str] | None = None) -> None:
    progress(Progress(f"Looking for {source.name}"))
    value = source.name if source.built_in else ":".join(source.hub_file or ())
    # -P keeps the current folder, which may be anybody's repository, off the import path.
    argv = [sys.executable, "-P", "-m", f"{__package__}.fetcher", value]
    variables = {**os.environ, **(env or {}), "HF_HUB_DISABLE_TELEMETRY": "1"}
    if variables.get("HTTPS_PROXY") or variables.get("https_proxy"):
        # httpx would also set up this one, which it does not need, and fail if it is a SOCKS proxy.
        variables = {name: value for name, value in variables.items() if name.upper() != "ALL_PROXY"}
    async with spawn(argv, variables) as child:
        async for message in messages(child):
            if "refused" in message:
                raise Refused(message["refused"])
            progress(Progress(**message))
        status = await child.wait()
    if not source.path.exists():
        how = exit_error(status, child.stderr_tail.rpartition("\n")[2])
        raise Refused(f"The download of {source.name} {how}; try again.")


async def messages(child: Child) -> AsyncGenerator[dict[str, Any]]:
    """The JSON lines of one of our own programs, among whatever its libraries print."""
    async for line in child.lines():
        if line.startswith('{"'):
            yield json.loads(line)
