"""`swarm-tui completion`, and shell completion of node, preset and run names."""

from collections.abc import Callable, Iterable
from contextlib import suppress

import click
from click.shell_completion import CompletionItem, get_completion_class

from swarm_tui.config.loading import load_config
from swarm_tui.domain.errors import Refused
from swarm_tui.library.folders import run_ids
from swarm_tui.nodes.agent import adapter_names

VARIABLE = "_SWARM_TUI_COMPLETE"


@click.command("completion", short_help="Print the script that completes commands, flags, nodes and runs.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, flags, nodes, presets and runs.

    \b
    bash, zsh:  eval "$(swarm-tui completion bash)"
    fish:       swarm-tui completion fish | source
    """
    completion = get_completion_class(shell)
    assert completion
    print(completion(context.find_root().command, {}, "swarm-tui", VARIABLE).source())


def add_completions(command: click.Command) -> click.Command:
    """Attach completions to parameters by their names, so that commands need not declare them."""
    for parameter in command.params:
        if source := _SOURCES.get(parameter.name or ""):
            parameter.shell_complete = _completer(source)  # type: ignore[method-assign,assignment]
    return command


def _completer(source: Callable[[], Iterable[str]]) -> Callable[[click.Context, str], list[CompletionItem]]:
    def offer(context: click.Context, typed: str) -> list[CompletionItem]:
        earlier, comma, start = typed.rpartition(",")
        with suppress(Refused):
            return [CompletionItem(earlier + comma + name) for name in source() if name.startswith(start)]
        return []

    return offer


def _nodes() -> list[str]:
    return list(dict.fromkeys((*load_config().nodes, *adapter_names())))


def _presets() -> list[str]:
    return list(load_config().presets)


def _runs() -> list[str]:
    return ["last", *reversed(run_ids())]


_SOURCES = {"nodes": _nodes, "lead": _nodes, "preset": _presets, "run": _runs, "after_run": _runs}
