"""Small real programs for nodes to run, and ways to call a node and watch its processes."""

import asyncio
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from swarm_tui.domain.node import NodeError, Request
from swarm_tui.host import paths
from swarm_tui.nodes.kinds import build_node
from tests.support.heard import Heard

REQUEST = Request("You are terse.", "Say hello.")
_IMPORTS = "import json, os, signal, subprocess, sys, time\n"


def python(source):
    return [sys.executable, "-S", "-c", _IMPORTS + textwrap.dedent(source)]


def install(name, source, folder=None):
    """Make a program of that name, in a folder that is put on PATH unless one is given."""
    if folder is None:
        folder = Path.home() / "bin"
        os.environ["PATH"] = f"{folder}:{os.environ['PATH']}"  # the `home` fixture restores it
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!{sys.executable} -S\n{_IMPORTS}{textwrap.dedent(source)}")
    (folder / name).chmod(0o755)


def write_adapter(name, text):
    paths.user_dir("agents").mkdir(parents=True, exist_ok=True)
    (paths.user_dir("agents") / f"{name}.toml").write_bytes(
        text if isinstance(text, bytes) else text.encode()
    )


def node(**table):
    return build_node({"name": "n", **table})


async def reply(node, request=REQUEST):
    heard = Heard()
    return (await node.call(request, heard)).text or heard.said


async def failure(node, request=REQUEST):
    with pytest.raises(NodeError) as raised:
        await node.call(request, Heard())
    return raised.value


async def until_gone(*pids):
    async with asyncio.timeout(30):
        while any(map(_is_running, pids)):
            await asyncio.sleep(0.02)


def _is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state.strip()) and "Z" not in state


def swarm_tui(*args):
    argv = [sys.executable, "-c", "from swarm_tui.cli.main import main; main()", *args]
    return subprocess.run(argv, capture_output=True, text=True, stdin=subprocess.DEVNULL)
