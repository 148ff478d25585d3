"""The effect that looks up the code at which a finding points."""

import asyncio
import os
import subprocess
from pathlib import Path

from pydantic import JsonValue

from swarm_tui.domain import limits
from swarm_tui.domain.decoding import decode_text
from swarm_tui.domain.masking import mask_well_known
from swarm_tui.domain.plain import plain
from swarm_tui.domain.record import Record

EFFECT = "read_places"
_LINES_AROUND = 3
_LINE_CHARS = 200


class Lookup(Record):
    root: str
    staged: bool
    left_out: tuple[str, ...]
    places: tuple[tuple[str, int], ...]


class Spot(Record):
    file: str
    code: str


async def read_places(arguments: JsonValue) -> JsonValue:
    """A Spot for each place, or null where the file or the line does not exist."""
    spots = await asyncio.to_thread(_read_all, Lookup.model_validate(arguments))
    return [spot.model_dump() if spot else None for spot in spots]


def _read_all(lookup: Lookup) -> list[Spot | None]:
    root = Path(lookup.root)
    # A model names the path, so only a file that git knows of and does not ignore is ever opened.
    listing = _git(
        root, "ls-files", "-z", "--cached", *([] if lookup.staged else ["--others", "--exclude-standard"])
    )
    known = set(map(os.fsdecode, listing.split(b"\0"))) - set(lookup.left_out) - {""}
    texts: dict[str, list[str]] = {}
    spots = []
    for named, line in lookup.places:
        spellings = (named.removeprefix(prefix) for prefix in ("", "./", "b/", "a/", f"{root}/", "diff of "))
        path = next((each for each in spellings if each in known), "")
        if path and path not in texts:
            texts[path] = _lines(root, path, lookup.staged)
        lines = texts.get(path, [])
        spots.append(Spot(file=path, code=_excerpt(lines, line)) if 1 <= line <= len(lines) else None)
    return spots


def _lines(root: Path, path: str, staged: bool) -> list[str]:
    file = root / path
    if staged:
        data = _git(root, "cat-file", "blob", f":0:{path}")
    elif file.is_file() and file.resolve() == file and file.stat().st_size <= limits.CONTEXT_BYTES:
        data = file.read_bytes()
    else:
        return []
    text = plain(decode_text(data) or "")
    return mask_well_known(text, keep_lines=True)[0].removesuffix("\n").split("\n") if text else []


def _excerpt(lines: list[str], line: int) -> str:
    shown = range(max(1, line - _LINES_AROUND), min(len(lines), line + _LINES_AROUND) + 1)
    return "\n".join(
        f"{'>' if each == line else ' '}{each:5}  {lines[each - 1][:_LINE_CHARS]}" for each in shown
    )


def _git(root: Path, *arguments: str) -> bytes:
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(root), *arguments]
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, check=arguments[0] == "ls-files"
    ).stdout
