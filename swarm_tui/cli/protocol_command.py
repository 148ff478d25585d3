"""A command for any protocol, made from the options that it declares."""

import re
import sys
from contextlib import suppress
from dataclasses import replace
from typing import Any

import click

from swarm_tui import limits
from swarm_tui.cli.headless import run_headless
from swarm_tui.cli.presets import protocol_of
from swarm_tui.cli.protocol_flags import protocol_flags
from swarm_tui.cli.run_flags import Mode, take_run_options
from swarm_tui.config.loading import load_config
from swarm_tui.context.gathering import STDIN
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.protocol import Protocol
from swarm_tui.launch.plan import load_protocol, plan_run
from swarm_tui.launch.run_options import RunOptions
from swarm_tui.launch.running import start_run
from swarm_tui.text.decoding import decode_text

_PROSE_WITH_A_DASH = re.compile(r"-[^=\s]*\s")
_MODEL_NAME = re.compile(r"\S+|.*\.gguf", re.IGNORECASE)


class _QuestionCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """No flag has a space in it, so "--force or not?" is the question, even without a `--` before it."""
        valued = {flag for each in self.params if not getattr(each, "is_flag", True) for flag in each.opts}
        for index, arg in enumerate(args):
            if (
                "--" not in args
                and _PROSE_WITH_A_DASH.match(arg)
                and not (index and args[index - 1] in valued)
            ):
                return super().parse_args(ctx, [*args[:index], *args[index + 1 :], "--", arg])
        return super().parse_args(ctx, args)


def protocol_command(name: str, preset: str | None = None) -> click.Command:
    protocol = load_protocol(name)
    subject = protocol.subject.upper()
    without = f"Without a {subject} the launch form opens; - reads it from standard input."
    return _QuestionCommand(
        name,
        callback=lambda **values: _run(protocol, values),
        params=[
            click.Argument(["question"], required=False, metavar=f"[{subject}]"),
            *protocol_flags(protocol, preset),
        ],
        short_help=f"Your preset of {name}." if preset else protocol.summary,
        help=f"{protocol.summary}\n\n{without if protocol.needs_question else ''}",
    )


def preset_names() -> list[str]:
    with suppress(Refused):
        return list(load_config().presets)
    return []


def preset_command(name: str) -> click.Command | None:
    config = load_config()
    return protocol_command(protocol_of(config, name), preset=name) if name in config.presets else None


def _run(protocol: Protocol[Any], values: dict[str, Any]) -> int:
    mode, run_options, dry_run = Mode.take(values), take_run_options(values), values.pop("dry_run")
    question, run_options = _question(values.pop("question"), run_options)
    if dry_run:
        from swarm_tui.cli.dry_run import print_plan

        return print_plan(plan_run(protocol, question or "", values, run_options), mode.json)
    if mode.headless:
        plan = plan_run(protocol, question or "", values, run_options)
        return run_headless(lambda progress: start_run(plan, attended=False, progress=progress), mode.json)

    protocol.options.read(values)
    inherits_question = run_options.after_run and protocol.sequel and protocol.sequel.same_question
    if question is None and protocol.needs_question and not inherits_question:
        from swarm_tui.cli.screen import show_app  # these load Textual
        from swarm_tui.ui.shell import FormStart

        return show_app(form=FormStart(protocol.name, values, run_options))
    from swarm_tui.cli.screen_run import show_new_run  # loads Textual

    return show_new_run(protocol, question or "", values, run_options)


def _question(given: str | None, run_options: RunOptions) -> tuple[str | None, RunOptions]:
    if (
        given is None
        and run_options.local
        and (run_options.local == STDIN or not _MODEL_NAME.fullmatch(run_options.local))
    ):
        given, run_options = run_options.local, replace(run_options, local="")  # `--local "Redis or not?"`
    if given is None and run_options.diff and (run_options.diff == STDIN or " " in run_options.diff):
        given, run_options = run_options.diff, replace(run_options, diff="")
    if given != STDIN:
        return given, run_options
    if STDIN in run_options.context:
        raise Refused("Standard input cannot be both the question and context; put one of them in a file.")
    data = sys.stdin.buffer.read(limits.QUESTION_BYTES + 1)
    if len(data) > limits.QUESTION_BYTES:
        raise Refused("The question is over the limit of 1 MiB; attach the bulk of it with --context.")
    if (text := decode_text(data)) is None:
        raise Refused("Standard input is not text; pipe in the question as UTF-8.")
    return text, run_options
