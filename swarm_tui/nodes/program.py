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
from swarm_tui.nodes import login_shell
from swarm_tui.nodes.process import Child, spawn

CANNOT_RUN = (126, 127)
"""The exit statuses by which a shell says that a program is missing or not executable."""

# What an agent sets for its children. With these, another agent refuses to start or joins its session.
_PARENT_AGENT = (
    "CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID|CHILD_SESSION|EXECPATH)|CLAUDE_PROJECT_DIR"
    "|CODEX_(SANDBOX.*|THREAD_ID|CI)|GEMINI_CLI|GEMINI_CLI_IDE_.*|OPENCODE|OPENCODE_(PID|CLIENT)"
    "|COPILOT_(CLI|AGENT_SESSION_ID)"
)
_BILLED_KEYS = ".*_API_KEY|ANTHROPIC_AUTH_TOKEN"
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

    def locate(self) -> str | None:
        """Where it is on our own PATH. A login shell may know of more."""
        return shutil.which(os.path.expanduser(self.argv[0]), path=self.env.get("PATH"))

    def start(self) -> AbstractAsyncContextManager[Child]:
        withheld = _PARENT_AGENT
        if self.only_keys is not None:
            withheld += f"|(?!({'|'.join(map(re.escape, self.only_keys))})$)({_BILLED_KEYS})"
        inherited = {name: value for name, value in os.environ.items() if not re.fullmatch(withheld, name)}
        argv, env = [os.path.expanduser(self.argv[0]), *self.argv[1:]], dict(self.env)
        if self.cwd:
            env["PWD"] = str(self.cwd)  # some programs trust it over the real working folder
            argv[0] = os.path.abspath(argv[0]) if os.sep in argv[0] else argv[0]
        if not self.login_shell:
            return spawn(argv, inherited | env, self.cwd)
        argv, settings = login_shell.wrap(argv, env, withheld, str(self.cwd or os.getcwd()))
        return spawn(argv, inherited | env | settings, self.cwd, starts_after=login_shell.MARKER)

    async def ask(self, question: str = "", until: str | None = None) -> Answered:
        """Run it briefly. A server, which does not exit, is left once a whole line matches `until`."""
        stdout, status = "", None
        async with self.start() as child:
            child.write(question.encode(), close=not question)
            with suppress(TimeoutError):
                async with asyncio.timeout(_ANSWER_SECONDS):
                    async for line in child.lines():
                        stdout += f"{line}\n"
                        if len(stdout) > limits.MIB or (until and re.search(until, line)):
                            break
                    else:
                        status = await child.wait()
            return Answered(status, stdout, child.stderr_tail)
