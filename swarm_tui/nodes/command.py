"""Any program as a node: the prompt on its standard input, the reply on its standard output."""

import os
import shutil

from pydantic import Field

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import Completion, FailureKind, NodeError, Output, Request
from swarm_tui.nodes.config import ConfiguredNode, NodeConfig
from swarm_tui.nodes.process import exit_error, spawn

_CANNOT_RUN = (126, 127)


class CommandConfig(NodeConfig):
    command: list[str] = Field(min_length=1)


class CommandNode(ConfiguredNode[CommandConfig]):
    Config = CommandConfig
    kind = "command"

    def check(self) -> None:
        program = self._argv[0]
        if not shutil.which(program, path=self.config.env.get("PATH")):
            raise Refused(
                f"Node {self.info.name!r} runs {program!r}, which is not there or not executable; "
                "install it, or mend that node's command in the config."
            )

    async def call(self, request: Request, output: Output) -> Completion:
        async with spawn(self._argv, {**os.environ, **self.config.env, **request.env}) as child:
            child.write(request.whole.encode(), close=True)
            async for chunk in child.text():
                output.text(chunk)
            if status := await child.wait():
                kind: FailureKind = "permanent" if status in _CANNOT_RUN else "transient"
                raise NodeError(exit_error(status, child.stderr_tail), kind)
        return Completion()

    @property
    def _argv(self) -> list[str]:
        program, *arguments = self.config.command
        return [os.path.expanduser(program), *arguments]
