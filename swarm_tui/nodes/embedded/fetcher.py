"""The program that puts a model on disk. As a child, it can be ended at once and cannot spoil the screen.

Its argument is a `gguf` value. Each line that it writes is JSON: a Progress, or the reason for giving up.
"""

import errno
import fcntl
import json
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import constants, errors

from swarm_tui.domain.errors import Refused
from swarm_tui.nodes.embedded.sources import BuiltIn, Source, source_of

_CHECKPOINT_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
_ROOM_TO_CONVERT = 1.6  # the checkpoint, and beside it a GGUF of at most 0.54 of its size
_REPORT_SECONDS = 0.1


def fetch(source: Source) -> None:
    with _work_folder(source) as folder:
        if source.path.exists():
            return
        try:
            if source.hub_file is None:
                raise _NotServed
            repository, file = source.hub_file
            made = _download(source, repository, file, folder)
        except _NotServed:
            if source.built_in is None:
                raise
            made = _build(source, source.built_in, folder)
        with made.open("rb") as model:
            if model.read(4) != b"GGUF":
                raise Refused(
                    f"What the hub sent for {source.name} is no GGUF file; check the name and proxy."
                )
        made.replace(source.path)


class _NotServed(Exception):
    """The hub answered, but refused this file."""


@contextmanager
def _work_folder(source: Source) -> Iterator[Path]:
    """A folder beside the model that one process at a time may use, and that is gone afterwards."""
    folder = source.path.with_name(f".{source.path.name}.partial")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            _report(f"Waiting for another swarm-tui to fetch {source.name}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            shutil.rmtree(folder, ignore_errors=True)  # a killed process may have left one
            folder.mkdir()
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _build(source: Source, recipe: BuiltIn, folder: Path) -> Path:
    from swarm_tui.nodes.embedded.convert import convert

    for file in _CHECKPOINT_FILES:
        _download(source, recipe.checkpoint, file, folder, room=_ROOM_TO_CONVERT)
    target = folder / "converted.gguf"
    try:
        convert(folder, target, recipe.quantisation, partial(_report, f"Converting {source.name}"))
    except (ValueError, LookupError, TypeError, OverflowError, MemoryError) as error:
        raise Refused(f"The download of {source.name} cannot be converted ({error}); try again.") from None
    return target


def _download(source: Source, repository: str, file: str, folder: Path, room: float = 1.0) -> Path:
    try:
        # Asked apart, because the download itself retries for a long time when there is no network.
        address = hub.hf_hub_url(repository, file)
        size = hub.get_hf_file_metadata(address, timeout=constants.HF_HUB_ETAG_TIMEOUT).size or 0
    except errors.HfHubHTTPError as error:
        raise _NotServed(f"HTTP {error.response.status_code} for {file} in {repository}") from None
    if (needed := size * room) > (free := shutil.disk_usage(folder).free):
        raise OSError(errno.ENOSPC, f"{needed / 1e9:.1f} GB is needed and {free / 1e9:.1f} GB is free")

    class Bar(hub.utils.tqdm):  # type: ignore[misc,name-defined]
        written = received = 0
        reported = 0.0

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "disable": True})

        def update(self, n: float | None = 1) -> None:
            self.written += int(n or 0)
            self.show()

        def update_transfer(self, n: float | None = 1) -> None:
            """Xet storage writes in large batches, and tells here what it has received meanwhile."""
            self.received += int(n or 0)
            self.show()

        def set_transfer_postfix_str(self, *args: Any, **options: Any) -> None:
            pass

        def show(self) -> None:
            done = min(max(self.written, self.received), size)
            if not file.endswith(".json") and (done == size or time.time() > self.reported + _REPORT_SECONDS):
                self.reported = time.time()
                _report(f"Downloading {source.name}", done, size or None)

    if not file.endswith(".json"):
        _report(f"Downloading {source.name}", 0, size or None)
    return Path(hub.hf_hub_download(repository, file, local_dir=folder, tqdm_class=Bar))


def _report(label: str, done: int = 0, total: int | None = None) -> None:
    print(json.dumps({"label": label, "done": done, "total": total}), flush=True)


def _sentence(source: Source, error: Exception) -> str:
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, _NotServed):
        cure = "check the name, set HF_TOKEN if it is gated, or give the path of a GGUF file"
        return f"The hub does not serve {source.name} ({error}); {cure}."
    cause = " ".join(str(getattr(error, "strerror", None) or error).split()).rstrip(".")[:160]
    number = getattr(error, "errno", None)
    elsewhere = "or point SWARM_TUI_CACHE at another folder"
    if number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or "No space left" in cause:
        return (
            f"There is no room for {source.name} in {source.path.parent} ({cause}); free some, {elsewhere}."
        )
    if number in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EEXIST):
        return f"Cannot write to {source.path.parent} ({cause}); mend that, {elsewhere}."
    return (
        f"Cannot download {source.name} ({cause or type(error).__name__}); "
        "check the network and try again, or give the path of a GGUF file."
    )


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the temporary folder is removed
    constants.DOWNLOAD_CHUNK_SIZE = 1024 * 1024  # its usual 10 MiB would make the bar jump
    source = source_of(sys.argv[1])
    try:
        fetch(source)
    except Exception as error:  # the hub's client, httpx and Xet each raise their own errors
        print(json.dumps({"refused": _sentence(source, error)}), flush=True)


if __name__ == "__main__":
    main()
