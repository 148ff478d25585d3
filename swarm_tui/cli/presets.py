"""Named presets: a [preset.NAME] table in the config gives a protocol and the defaults of its flags."""

from typing import Any

import click

from swarm_tui.config.loading import Config, load_config
from swarm_tui.domain.errors import Refused
from swarm_tui.text.phrases import suggestion


def preset_option(default: str | None) -> click.Option:
    return click.Option(
        ["--preset"],
        metavar="NAME",
        default=default,
        is_eager=True,
        expose_value=False,
        callback=lambda context, _, name: apply_preset(context, name) if name else None,
        help="Take the defaults of these flags from [preset.NAME] in the config.",
    )


def protocol_of(config: Config, name: str) -> str:
    protocol = config.presets[name].get("protocol")
    if not isinstance(protocol, str):
        raise Refused(
            f'In {config.path}, preset {name!r} names no protocol; add one, such as protocol = "debate".'
        )
    return protocol


def apply_preset(context: click.Context, name: str) -> None:
    config = load_config()
    if name not in config.presets:
        hint = suggestion(name, config.presets)
        raise Refused(f"There is no preset {name!r}{hint}; add a [preset.{name}] table to {config.path}.")
    table, where = dict(config.presets[name]), f"In {config.path}, preset {name!r}"
    if (protocol := table.pop("protocol", context.command.name)) != context.command.name:
        raise Refused(f"{where} is for {protocol}, not {context.command.name}; run: swarm-tui {name}")
    options = {
        spelling.lstrip("-").replace("_", "-"): option
        for option in context.command.params
        if isinstance(option, click.Option) and option.expose_value
        for spelling in (*option.opts, option.name or "")
    }
    defaults = {}
    for key, value in table.items():
        if not (option := options.get(key.replace("_", "-"))):
            raise Refused(
                f"{where} has the unknown key {key!r}{suggestion(key, options)}; use a flag's name."
            )
        try:
            option.type_cast_value(context, typed := _as_typed(option, value))
        except click.BadParameter as error:
            raise Refused(f"{where} has a bad {key}: {error.message.rstrip('.')}; mend it.") from None
        defaults[option.name or ""] = typed
    context.default_map = defaults


def _as_typed(option: click.Option, value: Any) -> Any:
    """The value as it would be written on the command line."""
    words = [str(each) for each in (value if isinstance(value, list) else [value])]
    if value is True and not option.is_flag and option.flag_value == "":
        return ""  # `local = true`
    return words if option.multiple else ",".join(words)
