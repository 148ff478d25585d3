"""Writes the nodes that the user ticked into a commented config."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from swarm_tui.config.discovery import Found
from swarm_tui.domain.errors import Refused
from swarm_tui.host import paths
from swarm_tui.host.files import parse_toml, read_text, save_text
from swarm_tui.text.plain import one_line

_OPENING = """\
# The nodes that swarm-tui may seat. A node is one model behind one backend.
# A run takes up to three, different makers first, unless -a names them.
# `swarm-tui doctor` checks each one, and `swarm-tui init` adds others that it finds.
#
# Any node may also set:
#   model = "…"           without it, an agent CLI uses its own default
#   premium = true        makes it the lead, which moderates and merges
#   effort = "high"       how hard it reasons
#   timeout = 300         seconds for a whole call
#   max_concurrency = 2   calls at a time
#   api_key_env = "NAME"  the variable that holds its key; an agent CLI gets no key without it
"""
_EXAMPLES = """
# To use one of these, remove the # before its lines.

# [[node]]
# name = "claude"
# agent = "claude"

# [[node]]
# name = "grok"
# provider = "openrouter"  # with its key in OPENROUTER_API_KEY
# model = "x-ai/grok-4.7"

# [[node]]
# name = "llama"
# provider = "ollama"
# model = "llama3.2"
"""


def write_config(chosen: Sequence[Found]) -> Path:
    """An existing config keeps all that it has, and gains the nodes whose names it lacks."""
    path = paths.config_file()
    new = [found for found in chosen if found.name.casefold() not in configured_names()]
    if path.exists() and not new:
        return path
    text = read_text(path).rstrip("\n") + "\n" if path.exists() else _OPENING
    text += "".join(map(_entry, new)) or _EXAMPLES
    try:
        parse_toml(text, path)
    except Refused:
        raise Refused(
            f"Cannot add to {path}, whose nodes are not [[node]] tables; add them by hand."
        ) from None
    _replace(path.resolve(), text)  # through a link, as dotfile managers make them
    return path


def configured_names() -> set[str]:
    path = paths.config_file()
    nodes = parse_toml(read_text(path), path).get("node") if path.exists() else None
    tables = [table for table in nodes if isinstance(table, dict)] if isinstance(nodes, list) else []
    return {str(table.get("name")).strip().casefold() for table in tables}


def _entry(found: Found) -> str:
    lines = [f"{key} = {_toml(value)}" for key, value in found.table.items()]
    return "\n".join(["", f"# {one_line(found.description)}", "[[node]]", *lines, ""])


def _toml(value: object) -> str:
    """JSON's strings, numbers and lists are valid TOML, once the DEL character is escaped."""
    return re.sub("\x7f", r"\\u007f", json.dumps(value, ensure_ascii=False))


def _replace(path: Path, text: str) -> None:
    try:
        save_text(path, text)
    except OSError as error:
        raise Refused(f"Cannot write {path}: {error.strerror}; mend that, or set SWARM_TUI_CONFIG.") from None
