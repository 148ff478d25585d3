"""Runs the user's editor, clipboard tool and desktop notifier."""

import asyncio
import os
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from swarm_tui.domain.errors import Refused
from swarm_tui.host.files import read_text
from swarm_tui.text.plain import one_line, plain
from swarm_tui.ui.textual_private import write_to_terminal

_CLIPBOARDS = (
    ("HOME", ("pbcopy",)),
    ("WAYLAND_DISPLAY", ("wl-copy",)),
    ("DISPLAY", ("xclip", "-selection", "clipboard")),
    ("DISPLAY", ("xsel", "--clipboard", "--input")),
)
# Most editors take `+LINE FILE`. These do not.
_AT_A_LINE: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("code", "codium", "cursor", "windsurf"), ("--goto", "{file}:{line}")),
    **dict.fromkeys(("subl", "zed", "hx", "helix"), ("{file}:{line}",)),
    **dict.fromkeys(("idea", "pycharm", "goland", "webstorm"), ("--line", "{line}", "{file}")),
}
_APPLESCRIPT = 'on run argv\ndisplay notification (item 1 of argv) with title "swarm-tui"\nend run'
_NOTIFIERS = (
    ("TERM_PROGRAM", ("osascript", "-e", _APPLESCRIPT)),
    ("WAYLAND_DISPLAY", ("notify-send", "swarm-tui")),
    ("DISPLAY", ("notify-send", "swarm-tui")),
)


async def edit(app: App[Any], text: str) -> str:
    """Open `text` in the user's editor and return the result. A live run continues meanwhile."""
    command = _editor()
    with tempfile.TemporaryDirectory(prefix="swarm-tui-") as folder:
        path = Path(folder) / "text.md"
        path.write_text(text, encoding="utf-8")
        problem = await _lend_terminal(app, [*command, str(path)])
        if problem:
            raise Refused(f"{command[0]} {problem}, so the text is unchanged; check $EDITOR.")
        return plain(read_text(path)).rstrip()


async def edit_at(app: App[Any], path: Path, line: int) -> None:
    """Open a file in the user's editor, at a line."""
    command, file = _editor(), path.absolute()
    place = _AT_A_LINE.get(Path(command[0]).name, ("+{line}", "{file}"))
    if problem := await _lend_terminal(
        app, [*command, *(each.format(file=file, line=line) for each in place)]
    ):
        raise Refused(f"{command[0]} {problem}; check $EDITOR.")


async def _lend_terminal(app: App[Any], command: list[str]) -> str | None:
    try:
        with app.batch_update(), app.suspend():
            return await _run_editor(command)
    except SuspendNotSupported:
        raise Refused("This terminal cannot be lent to an editor.") from None


def _editor() -> list[str]:
    try:
        command = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi")
    except ValueError:
        command = []
    if not command or not shutil.which(command[0]):
        raise Refused("No editor was found; set $EDITOR to one that is installed.")
    return command


async def _run_editor(command: list[str]) -> str | None:
    """Returns a problem instead of raising it, because Textual does not restore the terminal after an
    exception.
    """
    try:
        process = await asyncio.create_subprocess_exec(*command)
    except OSError as error:
        return f"did not start ({error.strerror})"
    status = await process.wait()
    return f"ended with status {status}" if status else None


async def copy(app: App[Any], text: str) -> None:
    """Copy through the terminal, which works over SSH, and with a local tool, for terminals that cannot."""
    app.copy_to_clipboard(text)
    await _use_first(_CLIPBOARDS, text)


async def alert_user(app: App[Any], news: str) -> None:
    """Ring the bell, and send a desktop notification too if the terminal is not focused."""
    app.bell()
    if not app.app_focus and not await _use_first(_NOTIFIERS, "", one_line(news)):
        write_to_terminal(app, f"\x1b]9;swarm-tui: {one_line(news)}\x1b\\")  # a terminal notification


async def _use_first(tools: Sequence[tuple[str, tuple[str, ...]]], text: str, *arguments: str) -> bool:
    """Run the first tool that is installed and whose environment variable is set.

    Returns whether it succeeded.
    """
    for variable, command in tools:
        if os.environ.get(variable) and shutil.which(command[0]):
            quiet = asyncio.subprocess.DEVNULL
            with suppress(OSError):
                process = await asyncio.create_subprocess_exec(
                    *command, *arguments, stdin=asyncio.subprocess.PIPE, stdout=quiet, stderr=quiet
                )
                await process.communicate(text.encode())
                return not process.returncode
    return False
