"""Runs a pinned CLI against the mock provider, in a process whose only network is loopback.

`play` pickles a scene to a new process, which runs this file, and gets back what happened.
"""

import asyncio
import fcntl
import json
import os
import pickle
import re
import shutil
import socket
import struct
import subprocess
import sys
import threading
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

from swarm_tui.domain.node import NodeError, Request
from swarm_tui.nodes.kinds import build_node
from swarm_tui.nodes.process import Child
from tests.agents.clis import CLIS
from tests.support.heard import Heard
from tests.support.provider import Provider

ROOT = Path(__file__).parents[2]
INSTALLED = ROOT / ".cache" / "agents"
NOT_INSTALLED = "the pinned agent CLIs are not installed; scripts/install-agents does that, and needs Node"
_UNSHARE = shutil.which("unshare", path=os.defpath)
_TOOLS = ("sh", "bash", "env", "cat", "touch", "git", "ps", "dirname")


@dataclass
class Scene:
    cli: str
    script: list
    request: Request = field(default_factory=lambda: Request("You are terse.", "Say hello."))
    table: dict = field(default_factory=dict)
    """Laid over the CLI's usual [[node]] table. None removes a key."""
    files: dict = field(default_factory=dict)
    """More files under HOME, in which URL stands for the mock's address."""
    env: dict = field(default_factory=dict)
    """Laid over that table's env in the same way."""
    inherited: dict = field(default_factory=dict)
    """Variables of the user's shell. Here too, URL stands for the mock's address."""
    temp: str | None = None
    """A folder under HOME that stands for the one that all users share."""
    hold: bool = False
    """The provider ends its stream only once the node has passed some text on."""
    plain: bool = False
    """Run the CLI as its user would, in place of the node."""
    doctor: bool = False
    command: list = field(default_factory=list)
    """Run this command of ours in HOME/project, with the node in its config."""


@dataclass
class Played:
    completion: object = None
    error: str = ""
    kind: str | None = None
    retry_after: float | None = None
    said: str = ""
    thought: str = ""
    requests: list = field(default_factory=list)
    checkup: object = None
    printed: list = field(default_factory=list)
    """Pairs of a file descriptor and what came on it."""
    exit_status: int | None = None

    @property
    def sent(self):
        return "\n".join(request.text for request in self.requests)


def is_installed():
    return (INSTALLED / "installed").exists() and (INSTALLED / "bin" / "node").exists()


def play(scene, home):
    tools = home / "bin"
    if not tools.exists():
        tools.mkdir(parents=True)
        for tool in filter(None, (shutil.which(name, path=os.defpath) for name in _TOOLS)):
            (tools / Path(tool).name).symlink_to(tool)
    env = {
        "HOME": str(home),
        "PATH": f"{INSTALLED / 'bin'}:{tools}",
        "PYTHONPATH": str(ROOT),
        "DO_NOT_TRACK": "1",
    } | ({"TMPDIR": str(home / scene.temp)} if scene.temp else {})
    argv = [*_isolation(), sys.executable, "-c", "from tests.agents.rig import main; main()"]
    done = subprocess.run(
        argv, input=pickle.dumps(scene), env=env, cwd=home, capture_output=True, timeout=150
    )
    assert done.returncode == 0, done.stderr.decode()
    assert not done.stderr, done.stderr.decode()
    return pickle.loads(done.stdout)


@cache
def _isolation():
    prefix = [_UNSHARE, "--map-root-user", "--net"]
    works = _UNSHARE and subprocess.run([*prefix, sys.executable, "-V"], capture_output=True).returncode == 0
    return prefix if works else []


def main():
    if sys.platform == "linux":
        _raise_loopback()
    sys.stdout.buffer.write(pickle.dumps(asyncio.run(_play(pickle.load(sys.stdin.buffer)))))


def _raise_loopback():
    get_flags, set_flags, up, layout = 0x8913, 0x8914, 1, "16sH22x"
    with socket.socket() as handle:
        flags = struct.unpack(layout, fcntl.ioctl(handle, get_flags, struct.pack(layout, b"lo", 0)))[1]
        if not flags & up:
            fcntl.ioctl(handle, set_flags, struct.pack(layout, b"lo", flags | up))


def _run_command(command, table, provider):
    lines = ["[[node]]", *(f"{key} = {json.dumps(value)}" for key, value in table.items() if key != "env")]
    lines += [f"env.{name} = {json.dumps(value)}" for name, value in table["env"].items()]
    config = Path.home() / "config.toml"
    config.write_text("\n".join(lines))
    env = {**os.environ, "SWARM_TUI_CONFIG": str(config), "PYTHONPATH": ""}
    done = subprocess.run(command, env=env, cwd=Path.home() / "project", capture_output=True, text=True)
    return Played(
        said=done.stdout, error=done.stderr, exit_status=done.returncode, requests=provider.requests
    )


async def _play(scene):
    cli, played, heard, passed_on = CLIS[scene.cli], Played(), Heard(), threading.Event()
    script = [replace(reply, hold=passed_on) for reply in scene.script] if scene.hold else scene.script
    release = asyncio.ensure_future(heard.spoke.wait())
    release.add_done_callback(lambda _: passed_on.set())
    with Provider(*script) as provider:
        table = {"name": scene.cli, "agent": scene.cli, **cli.aim(provider.url), **scene.table}
        table["env"] = _without_none(table["env"] | scene.env)
        os.environ.update({name: text.replace("URL", provider.url) for name, text in scene.inherited.items()})
        own = {name: re.sub(r"\bURL", provider.url, text) for name, text in scene.files.items()}
        for name, content in (cli.files(provider.url) | own).items():
            (Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
            (Path.home() / name).write_text(content if isinstance(content, str) else json.dumps(content))
        if scene.command:
            return _run_command(scene.command, table, provider)
        if scene.plain:
            (empty := Path.home() / "empty").mkdir(exist_ok=True)
            env, prompt = {**os.environ, **table["env"], "PWD": str(empty)}, scene.request.task.encode()
            subprocess.run(cli.plain, input=prompt, env=env, cwd=empty, capture_output=True, check=True)
        else:
            node = build_node(_without_none(table))
            await (_examine(node, played) if scene.doctor else _call(node, scene.request, heard, played))
    return replace(played, said=heard.said, thought=heard.thought, requests=provider.requests)


def _without_none(table):
    return {key: value for key, value in table.items() if value is not None}


async def _examine(node, played):
    from swarm_tui.launch.doctor import examine

    played.checkup = await examine(node)


async def _call(node, request, heard, played):
    receive, wait = Child.pipe_data_received, Child.wait

    def record(child, fd, data):
        played.printed.append((fd, data))
        receive(child, fd, data)

    async def record_exit(child):
        played.exit_status = await wait(child)
        return played.exit_status

    with patch.object(Child, "pipe_data_received", record), patch.object(Child, "wait", record_exit):
        try:
            played.completion = await asyncio.wait_for(node.call(request, heard), 120)
        except NodeError as error:
            played.error, played.kind, played.retry_after = str(error), error.kind, error.retry_after
