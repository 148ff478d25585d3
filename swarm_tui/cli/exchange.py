"""swarm-tui export, and swarm-tui import"""

import json
import os
import sys
from pathlib import Path

import click

from swarm_tui.cli.saved_run import RUN_HELP, confirmed, tell
from swarm_tui.domain.errors import Refused
from swarm_tui.library.export import FORMATS, render, save, usual_name
from swarm_tui.library.folders import find_run
from swarm_tui.library.importing import import_runs
from swarm_tui.library.reading import load_run
from swarm_tui.text.plain import one_line, plain

_STDOUT = "-"
_FORMAT_LINES = "\n".join(f"  {name:<9} {each.about}" for name, each in FORMATS.items())


@click.command(
    "export",
    short_help="Write a run as a document, a patch or a decision record.",
    help=f"Write a run in another format.\n\n\b\n{_FORMAT_LINES}{RUN_HELP}",
)
@click.argument("run")
@click.option(
    "-f",
    "--format",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="Default: what the name of FILE ends in, and else md.",
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(readable=False, allow_dash=True),
    help="Default: standard output, or for pdf, docx and pptx a file here that is named after the run.",
)
@click.option("--no-context", is_flag=True, help="Leave the text of the attached files out of a json export.")
@click.option("--force", "-y", "--yes", is_flag=True, help="Replace FILE without asking.")
def export_command(run: str, format: str | None, output: str | None, no_context: bool, force: bool) -> int:
    folder, format = find_run(run), format or _by_suffix(output or "")
    reading, warnings = load_run(folder), list[str]()
    if reading.damage:
        warnings.append(
            f"Run {folder.name} is damaged: {reading.damage}. The export holds what came before it."
        )
    data = render(reading.state, format, context=not no_context, warn=warnings.append)
    if output == _STDOUT or (output is None and FORMATS[format].is_text):
        _print(data, format)
    else:
        path = Path(os.path.expanduser(output or "."))
        path = path / usual_name(folder, format) if os.path.isdir(path) else path
        try:
            save(data, path, force)
        except FileExistsError:
            if not confirmed(
                f"Replace {path}?", f"{path} exists; name another file with -o, or add --force."
            ):
                return 1
            save(data, path, overwrite=True)
        tell(f"Wrote {path}")
    for warning in warnings:
        tell(warning)
    return 0


@click.command(
    "import",
    short_help="Bring runs from elsewhere into the library.",
    help="Bring runs into the library: a json export, a run's folder, a claude-octopus debate's folder, a "
    "board.json, or a tree of these. What is there already is not added again, and PATH is only read.",
)
@click.argument("path", type=click.Path(readable=False))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON array.")
def import_command(path: str, as_json: bool) -> int:
    results = import_runs(Path(os.path.expanduser(path)))
    if len(results) == 1 and results[0].problem:
        raise Refused(results[0].problem)
    for each in results:
        if each.problem:
            tell(f"Not imported: {each.problem}")
        elif not as_json:
            print(one_line(f"{each.id}: {'imported' if each.new else 'already here,'} from {each.source}"))
    if as_json:
        print(json.dumps([vars(each) for each in results], default=str, indent=2))
    return 1 if any(each.problem for each in results) else 0


def _by_suffix(name: str) -> str:
    return next(
        (each.name for each in reversed(FORMATS.values()) if name.lower().endswith(each.suffix)), "md"
    )


def _print(data: bytes, format: str) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(data)
    elif FORMATS[format].is_text:
        sys.stdout.write(plain(data.decode()))
    else:
        raise Refused(f"A {format} file cannot be shown on a terminal; name a file with -o.")
    sys.stdout.flush()
