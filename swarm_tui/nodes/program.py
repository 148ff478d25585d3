"""How a node's program is started: what it inherits, where it runs, and through which shell."""

import asyncio
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from swarm_tui import limits
from swarm_tui.domain.node import NodeError
from swarm_tui.nodes import login_shell
from swarm_tui.nodes.inheritance import AddressWithoutKey, inherited
from swarm_tui.nodes.process import Child, spawn

CANNOT_RUN = (126, 127)
"""The exit statuses by which a shell says that a program is missing or not executable."""

_ANSWER_SECONDS = 30.0


@dataclass(frozen=True)
class Answered:
    """What a program said to a question such as --version."""

    status: int | None
    """None if it was still running."""
    stdout: str
    stderr: str

    @property
    def text(self) -> str:
        return f"{self.stdout}\n{self.stderr}".strip()


@dataclass(frozen=True)
class Program:
    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Set on top of what is inherited."""
    cwd: Path | None = None
    login_shell: bool = False
    only_keys: Sequence[str] | None = None
    """If given, it inherits no other API key, which it might bill in place of a subscription."""
    sets_itself: Sequence[str] = ()
    """The variables that it takes from its own settings files."""

    def locate(self) -> str | None:
        """Where it is on our own PATH. A login shell may know of more."""
        return shutil.which(os.path.expanduser(self.argv[0]), path=self.env.get("PATH"))

    def inherits(self) -> dict[str, str]:
        try:
            return inherited(os.environ, self.only_keys, [*self.env, *self.sets_itself])
        except AddressWithoutKey as error:
            raise NodeError(str(error), "permanent") from None

    def start(self) -> AbstractAsyncContextManager[Child]:
        argv, env = [os.path.expanduser(self.argv[0]), *self.argv[1:]], dict(self.env)
        if self.cwd:
            env["PWD"] = str(self.cwd)  # some programs trust it over the real working folder
            argv[0] = os.path.abspath(argv[0]) if os.sep in argv[0] else argv[0]
        if not self.login_shell:
            return spawn(argv, self.inherits() | env, self.cwd)
        own, cwd = [*self.env, *self.sets_itself], str(self.cwd or os.getcwd())
        argv, settings = login_shell.wrap(argv, env, self.only_keys, own, cwd)
        return spawn(argv, os.environ | env | settings, self.cwd, starts_after=login_shell.MARKER)

    async def ask(
        self, question: str = "", until: str | None = None, seconds: float = _ANSWER_SECONDS
    ) -> Answered:
        """Run it briefly. A server, which does not exit, is left once a whole line matches `until`."""
        stdout, status = "", None
        async with self.start() as child:
            child.write(question.encode(), close=not question)
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    async for line in child.lines():
                        stdout += f"{line}\n"
                        if len(stdout) > limits.MIB or (until and re.search(until, line)):
                            break
                    else:
                        status = await child.wait()
            return Answered(status, stdout, child.stderr_tail)
