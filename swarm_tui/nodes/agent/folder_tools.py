"""Tools that read one folder, for a CLI whose own way to read a file is to run a shell."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from swarm_tui.domain.errors import Refused
from swarm_tui.host.files import read_text
from swarm_tui.text.masking import mask_well_known
from swarm_tui.text.secret_paths import holds_secrets

_MOST_LINES = 400
_LONGEST_LINE = 500
_SKIPPED_FOLDERS = ("node_modules", "__pycache__")


def _tool(name: str, description: str, **parameters: str) -> dict[str, Any]:
    properties = {key: {"type": kind} for key, kind in {"path": "string", **parameters}.items()}
    schema = {"type": "object", "properties": properties}
    return {"type": "function", "name": name, "description": description, "inputSchema": schema}


TOOLS = [
    _tool("list_files", "List the files under a path of the folder."),
    _tool("read_file", f"Read {_MOST_LINES} lines of a file, starting at from_line.", from_line="integer"),
    _tool("search_files", "Find the lines under a path that hold a plain text, in any case.", text="string"),
]


def run_tool(root: Path, name: str, arguments: Any) -> str:
    """The result, or what was wrong with the request, as text for the model."""
    try:
        given = dict(arguments or {})
        path = (root / str(given.get("path") or ".")).resolve()
        if not _is_open(root, path):
            return f"Only {root} can be read, without .git and the files that may hold secrets."
        if name == "read_file":
            first = max(int(given.get("from_line") or 1), 1)
            return _page(islice(_numbered(path), first - 1, None))
        if name == "search_files":
            return _page(_matches(root, path, str(given.get("text")).casefold()))
        return _page(str(file.relative_to(root)) for file in _files(root, path))
    except (Refused, OSError, RuntimeError, TypeError, ValueError) as error:
        return str(error)


def _is_open(root: Path, path: Path) -> bool:
    if not path.is_relative_to(root):
        return False
    inside = path.relative_to(root)
    closed = any(part == ".git" or part.startswith(".env") for part in inside.parts)
    return not closed and not holds_secrets(inside)


def _files(root: Path, path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _SKIPPED_FOLDERS)
        files = (Path(folder, name) for name in sorted(names))
        yield from (file for file in files if file.is_file() and _is_open(root, file.resolve()))


def _numbered(file: Path) -> Iterator[str]:
    if not file.is_file():  # reading a pipe or a device would never end
        raise Refused(f"{file} is not a file.")
    text = mask_well_known(read_text(file))[0]
    return (f"{number}: {line}" for number, line in enumerate(text.splitlines(), 1))


def _matches(root: Path, path: Path, text: str) -> Iterator[str]:
    for file in _files(root, path):
        try:
            lines = _numbered(file)
        except Refused:
            continue
        found = (line for line in lines if text in line.partition(": ")[2].casefold())
        yield from (f"{file.relative_to(root)}:{line}" for line in found)


def _page(lines: Iterator[str]) -> str:
    shown = [line[:_LONGEST_LINE] for line in islice(lines, _MOST_LINES)]
    more = ["(There is more.)"] if next(lines, None) else []
    return "\n".join(shown + more) or "Nothing was found."
