"""The flags of a protocol's command: its own options, and those that every run has."""

from typing import Any

import click

from swarm_tui.cli.presets import preset_option, protocol_of
from swarm_tui.cli.run_flags import running_options, seating_options, take_run_options
from swarm_tui.config.loading import load_config
from swarm_tui.domain.options import OptionField
from swarm_tui.domain.protocol import Protocol
from swarm_tui.launch.plan import load_protocol
from swarm_tui.launch.run_options import RunOptions

_AFTER_RUN = click.Option(
    ["--run", "after_run"],
    metavar="RUN",
    help="Follow a saved run: inherit its roster, its context and each seat's final answer.",
)


def protocol_flags(protocol: Protocol[Any], preset: str | None) -> list[click.Parameter]:
    return [
        *map(_option, protocol.options.fields()),
        *([_AFTER_RUN] if protocol.sequel else []),
        preset_option(preset),
        *seating_options(),
        *running_options(),
    ]


def parse_preset(name: str) -> tuple[str, dict[str, Any], RunOptions]:
    """The preset's protocol, its values for that protocol's options, and its run options."""
    protocol = protocol_of(load_config(), name)
    command = click.Command(protocol, params=protocol_flags(load_protocol(protocol), name))
    values = command.make_context(name, []).params
    return protocol, values, take_run_options(values)


def _option(field: OptionField) -> click.Option:
    if field.type is bool:
        long = field.flags[-1]
        flags = [*field.flags[:-1], f"{long}/--no-{long[2:]}" if field.default is None else long]
        return click.Option([*flags, field.name], is_flag=True, default=None, help=field.help)
    notes = [f"For example: {', '.join(field.suggestions)}." if field.suggestions else ""]
    notes += [
        "Repeatable." if field.repeatable else "",
        f"Default: {field.default}." if field.default else "",
    ]
    return click.Option(
        [*field.flags, field.name],
        type=click.Choice(field.choices, case_sensitive=False) if field.choices else field.type,
        multiple=field.repeatable,
        metavar=field.metavar or ("N" if field.type is int else None),
        help=" ".join(filter(None, (field.help, *notes))),
    )
