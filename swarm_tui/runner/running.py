"""The runner of one run's command."""

import asyncio
import os
import re
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import JsonValue

from swarm_tui import limits
from swarm_tui.domain.commands import Command, Job, Ran
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import NodeError
from swarm_tui.domain.run import Stop
from swarm_tui.host.git import git_line, repository_top
from swarm_tui.runner.copies import Copy
from swarm_tui.runner.revisions import Blob, changes_of
from swarm_tui.runner.sandboxes import BUBBLEWRAP, Sandbox, bubblewrap_arguments, seatbelt_arguments
from swarm_tui.runner.settings import SandboxSettings
from swarm_tui.runner.toolchains import environment, toolchains
from swarm_tui.runner.watching import Ended, watch
from swarm_tui.text.edits.hunks import BadEdit
from swarm_tui.text.masking import mask_secrets, secret_values
from swarm_tui.text.plain import one_line, plain
from swarm_tui.text.secret_paths import holds_secrets

_SHOWN_CHARS = 12_000
_SHELL = ("/bin/sh", "-c", 'exec /bin/sh -c "$0" 2>&1')
"""Joins the command's two outputs, which leaves standard error to the sandbox's own complaints."""
_PROGRAM = re.compile(r"""\s*(?:\w+=[^\s"'$`\\]*\s+)*([\w./+-]+)(?:\s|$)""")
_SETTING = re.compile(r"""^(?:export )?(\w+) ?= ?["']?(.+?)["']?\r?$""", re.MULTILINE)


class Runner:
    """Raises Refused where the fault lies with the machine, and not with the code under test."""

    def __init__(
        self,
        command: Command,
        sandbox: Sandbox | None,
        settings: SandboxSettings,
        secrets: Iterable[str] = (),
    ) -> None:
        self._command, self._sandbox, self._settings, self._secrets = command, sandbox, settings, [*secrets]
        self._mounts = bool(sandbox and sandbox.name == BUBBLEWRAP)
        self._overlays: dict[Path, bool] = {}
        # Without a network of its own, two test suites at once would compete for ports.
        shares_ports = not self._mounts or settings.network
        self._turns = asyncio.Semaphore(1 if shares_ports else max(1, min(4, (os.cpu_count() or 1) // 2)))

    async def effect(self, arguments: JsonValue) -> JsonValue:
        try:
            return (await self.run(Job.model_validate(arguments))).model_dump(mode="json")
        except Refused as refusal:
            raise Stop(str(refusal)) from None

    async def run(self, job: Job) -> Ran:
        text = self._command.text
        if job.argument is not None:
            if not Job.PLAIN_PATH.fullmatch(job.argument):
                return Ran(command=text, status="failed", output=f"{job.argument!r} is not a plain path.")
            text = text.replace(Job.PLACEHOLDER, job.argument)
        return await self._run(text, job)

    async def require_program(self, job: Job) -> None:
        """Without running the command, see that a shell can read it, and finds its first program."""
        text = self._command.text
        probe = f"/bin/sh -n -c {shlex.quote(text)}"
        if program := _PROGRAM.match(text):
            lookup = f"{program[0][: program.start(1)]} command -v {program[1]}"
            probe += f" && {{ {lookup} || {{ echo {program[1]} was not found; exit 127; }}; }}"
        if not (ran := await self._run(probe, job)).passed:
            raise ran.model_copy(update={"command": text}).refusal()

    async def _run(self, text: str, job: Job) -> Ran:
        workdir = Path(job.workdir or job.folder)
        root = project_root(workdir)
        async with self._turns:
            try:
                changes = await asyncio.to_thread(changes_of, job, root)
            except BadEdit as error:
                return Ran(command=text, status="failed", output=self._shown(f"Not run, as {error}", root))
            if root not in self._overlays:
                self._overlays[root] = self._mounts and await self._can_overlay(root)
            ended = await self._on_copy(text, Copy.of(root, self._overlays[root]), workdir, changes)
        if ended.status == "failed" and ended.errors:
            raise Refused(
                f"The sandbox could not start ({one_line(ended.errors, 300)}); see `swarm-tui doctor`."
            )
        output = self._shown(ended.output, root)
        return Ran(command=text, status=ended.status, exit_status=ended.exit_status, output=output)

    async def _can_overlay(self, root: Path) -> bool:
        """That takes bubblewrap 0.11, Linux 5.11, and file systems that allow it."""
        owners = {(each.st_uid, each.st_gid) for each in map(os.lstat, (root, *root.iterdir()))}
        if owners != {(os.getuid(), os.getgid())}:  # an overlay cannot change files of another user or group
            return False
        copy = Copy.of(root, is_overlay=True)
        deleted = dict.fromkeys(os.listdir(root)[:1])
        try:
            return (await self._on_copy(":", copy, root, deleted)).status != "failed"
        except Refused:
            return False

    async def _on_copy(
        self, text: str, copy: Copy, workdir: Path, changes: Mapping[str, Blob | None]
    ) -> Ended:
        preparing = asyncio.create_task(asyncio.to_thread(self._prepare, text, copy, workdir, changes))
        try:
            argv, env, cwd = await asyncio.shield(preparing)
            return await watch(argv, env, cwd, self._command.timeout, self._settings.memory_mb * limits.MIB)
        except (OSError, NodeError) as error:
            raise Refused(
                f"Cannot run the command on a copy of {copy.root}: {one_line(str(error))}."
            ) from None
        finally:
            await asyncio.wait([preparing])  # a thread cannot be cancelled, and would go on writing
            await asyncio.to_thread(copy.remove)

    def _prepare(
        self, text: str, copy: Copy, workdir: Path, changes: Mapping[str, Blob | None]
    ) -> tuple[list[str], dict[str, str], Path]:
        """Fills the copy. Returns the arguments, the environment and the folder to start with."""
        copy.fill(changes)
        env, program = environment(self._settings), self._sandbox and self._sandbox.program
        readable = toolchains(self._command.text, workdir, copy.root)
        if (copy.root / ".git").is_file():  # a worktree or a submodule, whose history lies elsewhere
            readable.add((copy.root / git_line(copy.root, "rev-parse", "--git-common-dir")).resolve())
        if program and self._mounts:
            arguments = bubblewrap_arguments(copy, workdir, readable, self._settings)
            return [program, *arguments, *_SHELL, text], env | {"TMPDIR": "/tmp"}, copy.scratch
        copy.relocate()
        env = {name: copy.moved(value) for name, value in env.items()} | {"TMPDIR": str(copy.temporary)}
        # For an editable install in an environment outside the project, which `relocate` cannot reach.
        sources = (copy.files / "src", copy.files, env.get("PYTHONPATH"))
        env["PYTHONPATH"] = os.pathsep.join(str(each) for each in sources if each)
        fence = [program, *seatbelt_arguments(copy, readable, self._settings)] if program else []
        return [*fence, *_SHELL, copy.moved(text)], env, copy.files / workdir.relative_to(copy.root)

    def _shown(self, output: str, root: Path) -> str:
        """Masked before it is cut, since half a key is no longer recognized."""
        safe = mask_secrets(plain(output), [*self._secrets, *_secrets_in(root)]).strip("\n")
        return safe if len(safe) <= _SHOWN_CHARS else f"[…] {safe[-_SHOWN_CHARS:]}"


def project_root(workdir: Path) -> Path:
    """What is copied: the repository, or else the folder. Never the home folder, which has to stay hidden."""
    for root in (repository_top(workdir), workdir):
        if root not in (Path.home().resolve(), *map(Path, ("/", "/home", "/Users"))):
            return root
    raise Refused(f"A copy of {workdir} would hold a whole home folder; change to the project's own folder.")


def _secrets_in(root: Path) -> list[str]:
    """Those in files such as `.env`, which tests may read, and print."""
    values = []
    for path in root.iterdir():
        with suppress(OSError):
            if holds_secrets(Path(path.name)) and path.is_file() and path.stat().st_size < limits.MIB:
                values += secret_values(dict(_SETTING.findall(path.read_text(errors="replace"))))
    return values
