"""Runs the real command in a fork of a process that has already imported it, which skips most of start-up.

Each command still gets a process of its own, real pipes, and the caller's environment and working directory.
This file is both the client (`run`) and, when run as a script, the server that forks.
"""

import atexit
import gc
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib import import_module


def _start_up_variables():
    """Python reads these only when it starts, so a fork would not notice a change in them."""
    return {
        name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "LANG", "LC_", "TZ"))
    }


def can_run():
    return _start_up_variables() == _server()[1]


def run(arguments, stdin):
    """Like `subprocess.run` with captured output."""
    (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
    ours, theirs = socket.socketpair()
    passed = [their_in, their_out, their_err, theirs.detach()]
    socket.send_fds(_server()[0], [b"."], passed)
    for descriptor in passed:
        os.close(descriptor)
    umask = os.umask(0o022)
    os.umask(umask)
    request = {"arguments": arguments, "env": dict(os.environ), "cwd": os.getcwd(), "umask": umask}
    with ours, ours.makefile("r") as replies, ThreadPoolExecutor(3) as threads:
        ours.sendall(json.dumps(request).encode() + b"\n")
        pid = int(replies.readline())
        threads.submit(_write, our_in, stdin)
        stdout, stderr = threads.submit(_read, our_out), threads.submit(_read, our_err)
        try:
            status = int(replies.readline())
        except BaseException:  # such as the test's timeout
            os.kill(pid, signal.SIGKILL)
            raise
        return subprocess.CompletedProcess(arguments, status, stdout.result(), stderr.result())


def _write(descriptor, data):
    with suppress(BrokenPipeError), open(descriptor, "wb") as pipe:
        pipe.write(data)


def _read(descriptor):
    with open(descriptor, "rb") as pipe:
        return pipe.read()


@cache
def _server():
    """The socket of a server that ends when this process does, and the variables that it started with."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "TZ"))}
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", __file__, str(theirs.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            env=env,
            cwd="/",
        )
    atexit.register(process.wait)
    atexit.register(ours.close)
    return ours, {name: value for name, value in _start_up_variables().items() if name in env}


def _import_the_product():
    from swarm_tui import cli
    from swarm_tui.host.plugins import NODE_KINDS, PROTOCOLS, load_plugin, plugin_names

    sys.modules.setdefault("httpx._main", None)  # as the command does
    for module in pkgutil.iter_modules(cli.__path__, "swarm_tui.cli."):
        import_module(module.name)
    for group in (PROTOCOLS, NODE_KINDS):
        for name in plugin_names(group):
            load_plugin(group, name)
    _build_validators(import_module("pydantic").BaseModel)


def _build_validators(base):
    """Our models put this off until their first use, which every fork would then pay for."""
    for model in base.__subclasses__():
        model.model_rebuild(raise_errors=False)
        _build_validators(model)


def _serve(requests):
    """Returns only in a fork, which is then ready to run one command."""
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        if os.fork() == 0:
            requests.close()
            return _become_the_command(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:  # collect the forks that have ended
                pass
    os._exit(0)


def _become_the_command(stdin, stdout, stderr, channel):
    """Forks again, so that a parent is left to report the exit status."""
    with socket.socket(fileno=channel) as client, client.makefile("r") as lines:
        request = json.loads(lines.readline())
        if pid := os.fork():
            for descriptor in (stdin, stdout, stderr):
                os.close(descriptor)
            client.sendall(b"%d\n" % pid)
            client.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            os._exit(0)
    for number, (name, descriptor) in enumerate({"stdin": stdin, "stdout": stdout, "stderr": stderr}.items()):
        os.dup2(descriptor, number)
        os.close(descriptor)
        old = getattr(sys, name)  # it believes that it can seek, as on /dev/null
        mode, buffering = "w" if number else "r", 1 if name == "stderr" else -1
        stream = open(number, mode, buffering, old.encoding, old.errors, newline="\n", closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)
    os.environ.clear()
    os.environ.update(request["env"])
    os.chdir(request["cwd"])
    os.umask(request["umask"])
    sys.argv = ["swarm-tui", *request["arguments"]]


if __name__ == "__main__":
    with suppress(Exception):  # a command that needs a broken module will report it with a traceback
        _import_the_product()
    gc.freeze()
    _serve(socket.socket(fileno=int(sys.argv[1])))
    import_module("swarm_tui.cli.main").main()
