"""Runs a process tree to its end, within limits of time, memory, disk and output."""

import asyncio
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from swarm_tui import limits
from swarm_tui.domain.commands import Status
from swarm_tui.nodes.process import Child, spawn
from swarm_tui.runner.copies import Copy
from swarm_tui.runner.settings import SandboxSettings

_KEPT_CHARS = 64_000
_LOOK_SECONDS = 0.1


@dataclass
class Ended:
    status: Status = "timed-out"
    exit_status: int | None = None
    output: str = ""
    """The end of its standard output."""
    errors: str = ""


async def watch(
    argv: Sequence[str],
    env: Mapping[str, str],
    cwd: Path,
    seconds: float,
    copy: Copy,
    settings: SandboxSettings,
) -> Ended:
    ended, tree = Ended(), set[psutil.Process]()
    async with spawn(argv, env, cwd) as child:
        child.write(b"", close=True)
        watchers = (
            _read(child, ended),
            _weigh(child, tree, settings.memory_mb * limits.MIB),
            _measure_disk(copy, settings.disk_mb * limits.MIB),
        )
        tasks = [asyncio.create_task(watcher) for watcher in watchers]
        try:
            done, _ = await asyncio.wait(tasks, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            ended.status = next((task.result() for task in tasks if task in done), "timed-out")
        finally:
            for task in tasks:
                task.cancel()
            for process in tree:  # also those that have left the process group
                with suppress(psutil.Error):
                    process.kill()
        ended.errors = child.stderr_tail
    return ended


async def _read(child: Child, ended: Ended) -> Status:
    printed = 0
    async for text in child.text():
        ended.output = (ended.output + text)[-_KEPT_CHARS:]
        if (printed := printed + len(text)) > limits.COMMAND_OUTPUT_BYTES:
            return "too-much-output"
    ended.exit_status = await child.wait()
    return "failed" if ended.exit_status else "passed"


async def _weigh(child: Child, tree: set[psutil.Process], memory_bytes: int) -> Status:
    """Resident memory is measured, since a limit on address space would keep Node and Java from starting."""
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        with suppress(psutil.Error):
            tree.add(leader := psutil.Process(child.pid))
            tree.update(leader.children(recursive=True))
        used = 0
        for process in list(tree):
            try:
                used += process.memory_info().rss
            except psutil.Error:
                tree.discard(process)
        if used > memory_bytes:
            return "out-of-memory"


async def _measure_disk(copy: Copy, disk_bytes: int) -> Status:
    """Free space is quick to ask for. Only when enough of it has gone are the copy's files added up."""
    most_free = shutil.disk_usage(copy.scratch).free
    allowed = min(disk_bytes, most_free // 2)
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        free = shutil.disk_usage(copy.scratch).free
        most_free = max(most_free, free)
        if most_free - free > allowed // 2:
            blocks = await asyncio.to_thread(sum, (status.st_blocks for _, status in copy.written()))
            if blocks * 512 > allowed:
                return "out-of-disk"
