"""The code at which a finding points: in the diff as it was read, or else by an effect, in the repository."""

import asyncio
import os
import subprocess
from collections.abc import Container, Iterable, Mapping
from pathlib import Path

from pydantic import JsonValue

from swarm_tui.kit import ContextFile, Record, decode_text, holds_secrets, limits, mask_well_known, plain
from swarm_tui.protocols.review.preflight import NUMBERED_LINE, path_of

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


def in_diff(files: Iterable[ContextFile], root: str, places: Iterable[tuple[str, int]]) -> list[Spot | None]:
    """The working tree may have moved on by the time the findings come, most of all on a resume."""
    texts: dict[str, dict[int, str]] = {}
    for file in (file for file in files if file.on_request):
        numbered = ((int(number), line) for number, line in NUMBERED_LINE.findall(file.text))
        texts.setdefault(path_of(file), {}).update(numbered)
    paths = ((_spelt(named, root, texts), line) for named, line in places)
    return [_spot(path, texts.get(path, {}), line) for path, line in paths]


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
    texts: dict[str, dict[int, str]] = {}
    spots = []
    for named, line in lookup.places:
        path = _spelt(named, lookup.root, known)
        if path and path not in texts and not holds_secrets(Path(path)):
            texts[path] = dict(enumerate(_lines(root, path, lookup.staged), 1))
        spots.append(_spot(path, texts.get(path, {}), line))
    return spots


def _spelt(named: str, root: str, known: Container[str]) -> str:
    spellings = (named.removeprefix(prefix) for prefix in ("", "./", "b/", "a/", f"{root}/", "diff of "))
    return next((each for each in spellings if each in known), "")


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


def _spot(path: str, lines: Mapping[int, str], line: int) -> Spot | None:
    if line not in lines:
        return None
    shown = (each for each in range(line - _LINES_AROUND, line + _LINES_AROUND + 1) if each in lines)
    code = (f"{'>' if each == line else ' '}{each:5}  {lines[each][:_LINE_CHARS]}" for each in shown)
    return Spot(file=path, code="\n".join(code))


def _git(root: Path, *arguments: str) -> bytes:
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(root), *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False).stdout
