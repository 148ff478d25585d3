"""Decides whether a run's command may be run here, and makes its runner."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from swarm_tui.config.loading import Config
from swarm_tui.domain.commands import Command
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import Node
from swarm_tui.domain.protocol import Protocol
from swarm_tui.domain.setup import Check
from swarm_tui.domain.state import State
from swarm_tui.library.folders import runs_dir
from swarm_tui.text.masking import MASK, secret_values
from swarm_tui.text.plain import one_line

if TYPE_CHECKING:
    from swarm_tui.runner.running import Runner


def runner_for(command: Command, config: Config, nodes: Iterable[Node]) -> tuple["Runner", Check]:
    """Also returns the line for the preflight checklist."""
    from swarm_tui.runner.running import Runner  # loads psutil, which most runs do not need
    from swarm_tui.runner.sandboxes import find_sandbox

    if not command.text.strip():
        raise Refused("The command is blank, and would always pass; give one that runs your tests.")
    if MASK in command.text:
        raise Refused(
            "The command holds what looks like a secret, which a run never saves; export that variable, "
            "and list its name under `env` in the config's [sandbox]."
        )
    sandbox = find_sandbox() if command.sandboxed else None
    if sandbox and sandbox.problem:
        raise Refused(f"There is no sandbox for the command, as {sandbox.problem}. Or pass --no-sandbox.")
    if sandbox:
        where = f"in {sandbox.name}" + ", which is untried" * sandbox.untried
    else:
        where = "with no sandbox: code that models wrote has all your rights"
    text = f"Runs `{one_line(command.text, 200)}` on a copy, {where}"
    secrets = [
        *secret_values(os.environ),
        *(key for node in (*config.nodes.values(), *nodes) for key in node.secrets),
    ]
    check = Check(text=text, warning=not sandbox or sandbox.untried, in_form=True)
    return Runner(command, sandbox, config.sandbox, secrets), check


def saved_command(protocol: Protocol[Any], state: State, folder: Path) -> Command | None:
    """A run that was not made in this library could name any command, so that one is never run."""
    command = protocol.command_in(state.start.options)
    if command and (state.start.imported or folder.resolve().parent != runs_dir().resolve()):
        raise Refused(
            f"Run {state.start.id} comes from elsewhere, and would run `{one_line(command.text, 100)}`; "
            "to run that, give it again in a new run."
        )
    return command
