"""Any program as a node: the prompt on its standard input, the reply on its standard output."""

from collections.abc import Mapping

from pydantic import Field

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import Completion, FailureKind, NodeError, Output, Request
from swarm_tui.nodes.config import ConfiguredNode, NodeConfig
from swarm_tui.nodes.process import exit_error
from swarm_tui.nodes.program import CANNOT_RUN, Program


class CommandConfig(NodeConfig):
    command: list[str] = Field(min_length=1)


class CommandNode(ConfiguredNode[CommandConfig]):
    Config = CommandConfig
    kind = "command"

    def check(self) -> None:
        program = self.program()
        if not program.login_shell and not program.locate():
            raise Refused(
                f"Node {self.info.name!r} runs {program.argv[0]!r}, which is not there or not executable; "
                "install it, or mend that node's command in the config."
            )

    async def call(self, request: Request, output: Output) -> Completion:
        async with self.program(request.env).start() as child:
            child.write(request.whole.encode(errors="replace"), close=True)
            async for chunk in child.text():
                output.text(chunk)
            if status := await child.wait():
                kind: FailureKind = "gone" if status in CANNOT_RUN else "transient"
                raise NodeError(exit_error(status, child.stderr_tail), kind)
        return Completion()

    def program(self, step: Mapping[str, str] | None = None) -> Program:
        env = {**self.config.env, **(step or {})}
        return Program(self.config.command, env, login_shell=bool(self.config.login_shell))
