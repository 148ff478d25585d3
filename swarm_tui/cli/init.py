"""`swarm-tui init`."""

import asyncio
import os
import re
import shutil
import sys
import termios
import tty
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import click

from swarm_tui.config.discovery import Found, discover
from swarm_tui.config.starter import configured_names, write_config
from swarm_tui.domain.errors import Refused
from swarm_tui.host.extras import missing_extras
from swarm_tui.host.paths import config_file
from swarm_tui.text.phrases import suggestion
from swarm_tui.text.plain import one_line

_MOVES = {"j": 1, "\x1b[B": 1, "\x1bOB": 1, "k": -1, "\x1b[A": -1, "\x1bOA": -1}
_KEYS = "↑↓ move · Space ticks · Enter writes the config · q quits"


@click.command("init")
@click.option("-y", "--yes", is_flag=True, help="Take all that are ready, without asking.")
@click.option("-a", "--nodes", "names", metavar="A,B,C", help="Take just these, without asking.")
def command(yes: bool, names: str | None) -> None:
    """Find agent CLIs, keys and local servers, and add the chosen ones to the config.

    An existing config keeps all that it has. No model is called.
    """
    configured, everything = configured_names(), asyncio.run(discover())
    found = [each for each in everything if each.name.casefold() not in configured]
    if names:
        chosen = [each for each in _named(everything, names) if each in found]
    elif not found:
        cure = "Install Claude Code or Codex, export a key such as OPENROUTER_API_KEY, or start Ollama."
        click.echo(f"Found no {'other ' * bool(configured)}agent CLI, API key or local server. {cure}")
        _end_with_nothing_added(configured)
        return
    elif sys.stdin.isatty() and sys.stdout.isatty() and not yes:
        with _key_by_key():
            chosen = _pick(found)
    else:
        chosen = [each for each in found if each.ready]
        click.echo("\n".join(_line(found, each, each.ready) for each in found))
        if not yes:
            raise Refused("There is no terminal to ask in; pass --yes for the ticked ones, or --nodes A,B.")
    if not chosen:
        click.echo("Nothing was added.")
        _end_with_nothing_added(configured)
        return
    click.echo(f"Added {', '.join(each.name for each in chosen)} to {write_config(chosen)}.")
    click.echo('Next: swarm-tui doctor, or swarm-tui debate "your question"')


def _end_with_nothing_added(configured: Collection[str]) -> None:
    # Every other command refuses to run while SWARM_TUI_CONFIG names a file that is not there.
    if os.environ.get("SWARM_TUI_CONFIG") and not config_file().exists():
        click.echo(f"Wrote a commented config to {write_config([])}. Runs use the embedded model for now.")
    if not configured and (missing := missing_extras("local")):
        click.echo(f"With no node, a run uses the embedded model. That needs {missing}.")


def _named(found: Sequence[Found], names: str) -> list[Found]:
    by_name = {each.name: each for each in found}
    wanted = dict.fromkeys(filter(None, map(str.strip, names.lower().split(","))))
    for name in wanted:
        if name not in by_name:
            others = f"choose from {', '.join(by_name)}" if by_name else "install it or export its key first"
            raise Refused(f"{name!r} was not found here{suggestion(name, by_name)}; {others}.")
    return [by_name[name] for name in wanted]


def _pick(found: Sequence[Found]) -> list[Found]:
    ticked, cursor = [each.ready for each in found], 0
    click.echo(f"Which may swarm-tui use?\n{click.style(_KEYS, dim=True)}\n")
    while True:
        width = shutil.get_terminal_size().columns - 1  # a line that wrapped could not be redrawn
        for index, each in enumerate(found):
            line = f"{'>' if index == cursor else ' '} {_line(found, each, ticked[index])}"
            line = line if len(line) <= width else f"{line[: width - 1]}…"
            click.echo(f"\r\x1b[K{click.style(line, bold=index == cursor)}")
        for key in _read_keys():
            if key in ("\r", "\n"):
                return [each for each, tick in zip(found, ticked, strict=True) if tick]
            if key in ("q", "\x1b", "\x04"):
                return []
            ticked[cursor] ^= key in (" ", "x")
            cursor = (cursor + _MOVES.get(key, 0)) % len(found)
        click.echo(f"\x1b[{len(found)}A", nl=False)


@contextmanager
def _key_by_key() -> Iterator[None]:
    """Keep the terminal unbuffered while the picker is open, so that no key is lost between two reads."""
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, before)


def _read_keys() -> list[str]:
    """One read can return several keys if the user types quickly."""
    typed = os.read(sys.stdin.fileno(), 64).decode(errors="ignore") or "q"
    return re.findall(r"\x1b[\[O].|.", typed, re.DOTALL)


def _line(found: Sequence[Found], each: Found, ticked: bool) -> str:
    width = max(len(other.name) for other in found)
    return f"[{'x' if ticked else ' '}] {each.name:<{width}}  {one_line(each.description)}"
