"""Reading the files that users write, and writing ours so that a crash never leaves half of one."""

import json
import os
import threading
import tomllib
from pathlib import Path
from typing import Any

from swarm_tui import limits
from swarm_tui.domain.errors import Refused
from swarm_tui.text.decoding import Decoded, decode


def read_text(path: Path, limit: int = limits.SETTINGS_FILE_BYTES) -> str:
    return read_decoded(path, limit).text


def read_decoded(path: Path, limit: int) -> Decoded:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}; check the path and its permissions.") from None
    if len(data) > limit:
        raise Refused(f"{path} is over the limit of {limit // limits.MIB} MiB; make it smaller.")
    if not (decoded := decode(data)):
        raise Refused(f"{path} is not a text file; save it as UTF-8.")
    return decoded


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Refused(f"{path} is not valid TOML: {error}; mend that line.") from None
    except RecursionError:
        raise too_deep(path) from None


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), path)


def read_json(path: Path, limit: int = limits.SETTINGS_FILE_BYTES) -> Any:
    try:
        return _shallow(json.loads(read_text(path, limit)), path)
    except json.JSONDecodeError as error:
        raise Refused(
            f"{path}, line {error.lineno}: it is not valid JSON ({error.msg}); mend that line."
        ) from None
    except RecursionError:
        raise too_deep(path) from None


def _shallow(value: Any, path: Path) -> Any:
    level = [value]
    for _ in range(limits.NESTING):
        containers = (
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        )
        level = [inner for container in containers for inner in container if isinstance(inner, dict | list)]
    if level:
        raise too_deep(path)
    return value


def too_deep(path: Path) -> Refused:
    return Refused(f"{path} is nested over the limit of {limits.NESTING} levels; flatten it.")


def private(path: str, flags: int) -> int:
    """An `opener` for files that only their owner may read."""
    return os.open(path, flags, 0o600)


def make_private_dir(path: Path, inside: Path | None = None) -> None:
    """Make `path` and its missing parents, each for its owner only. The folder `inside` is never made."""
    for folder in reversed([path, *path.parents]):
        if not (folder.is_dir() or (inside and inside.is_relative_to(folder))):
            folder.mkdir(mode=0o700, exist_ok=True)


def replace_file(path: Path, data: bytes, *, mode: int = 0o600, durably: bool = False) -> None:
    """Write a file so that a reader, or a crash, finds all of the old one or all of the new one."""
    draft = path.with_name(f".draft.{os.getpid()}.{threading.get_ident()}")
    try:
        with open(draft, "wb", opener=private) as file:
            file.write(data)
            if durably:
                file.flush()
                os.fsync(file.fileno())
        if mode != 0o600:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save_text(path: Path, text: str, inside: Path | None = None) -> None:
    """Replace a private file, and make its folder if need be."""
    make_private_dir(path.parent, inside)
    replace_file(path, text.encode(errors="replace"))


async def write_atomically(path: Path, text: str, inside: Path | None = None) -> None:
    """`save_text`, off the event loop."""
    import aiofiles.os  # it loads asyncio, which the quick commands do without

    await aiofiles.os.wrap(save_text)(path, text, inside)
