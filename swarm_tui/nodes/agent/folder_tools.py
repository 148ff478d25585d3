"""Tools that read one folder, for a CLI whose own way to read a file is to run a shell."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from swarm_tui.host.project import Project, Withheld

_MOST_LINES = 400
_LONGEST_LINE = 500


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
    project = Project(root)
    try:
        given = dict(arguments or {})
        path = str(given.get("path") or ".")
        if name == "read_file":
            project.unmasked(path)  # which says why a file is withheld
            first = max(int(given.get("from_line") or 1), 1)
            lines = (f"{number}: {line}" for number, line in enumerate(project.lines(path), 1))
            return _page(islice(lines, first - 1, None))
        folder = (project.root / path).resolve()
        files = (file for file in project.paths if (project.root / file).is_relative_to(folder))
        if name == "search_files":
            return _page(_matches(project, files, str(given.get("text")).casefold()))
        return _page(files)
    except Withheld as why:
        return f"That file cannot be read, as {why}."
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        return str(error)


def _matches(project: Project, files: Iterator[str], text: str) -> Iterator[str]:
    for file in files:
        for number, line in enumerate(project.lines(file), 1):
            if text in line.casefold():
                yield f"{file}:{number}: {line}"


def _page(lines: Iterator[str]) -> str:
    shown = [line[:_LONGEST_LINE] for line in islice(lines, _MOST_LINES)]
    more = ["(There is more.)"] if next(lines, None) else []
    return "\n".join(shown + more) or "Nothing was found."
