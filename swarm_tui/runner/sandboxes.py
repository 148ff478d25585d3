"""The command lines of bubblewrap and Seatbelt, and whether this machine's sandbox works."""

import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from swarm_tui.host.paths import config_file, data_dir
from swarm_tui.runner.copies import Copy
from swarm_tui.runner.settings import SandboxSettings
from swarm_tui.text.plain import one_line

BUBBLEWRAP, SEATBELT = "bubblewrap", "Seatbelt"

_PRIVATE = ("/home", "/root", "/Users", "/run", "/var/tmp", "/mnt", "/media", "/Volumes")
_ALWAYS_READABLE = ("/home/linuxbrew", "/run/current-system")
_ISOLATION = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")
_BASE = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
_PROBE_SECONDS = 20
_INSTALL = "install the package bubblewrap, as with `sudo apt install bubblewrap`"
_ALLOW_NAMESPACES = (
    "let it create user namespaces: on Ubuntu with the AppArmor profile bwrap-userns-restrict, "
    "in a container with that container's security options"
)


@dataclass(frozen=True)
class Sandbox:
    name: str
    program: str | None
    problem: str | None = None
    """Why it does not work here, and the cure."""

    @property
    def untried(self) -> bool:
        return self.name == SEATBELT


def find_sandbox() -> Sandbox:
    """It is tried out, since an installed one may still be forbidden to work."""
    name, file = (SEATBELT, "sandbox-exec") if sys.platform == "darwin" else (BUBBLEWRAP, "bwrap")
    if not (program := shutil.which(file)):
        return Sandbox(name, None, f"{file} is not on the PATH" + f"; {_INSTALL}" * (name == BUBBLEWRAP))
    arguments = ("-p", "(version 1) (allow default)") if name == SEATBELT else (*_ISOLATION, *_BASE)
    try:
        probe = [program, *arguments, "/bin/sh", "-c", ":"]
        done = subprocess.run(probe, input=b"", capture_output=True, timeout=_PROBE_SECONDS, check=False)
        error = done.returncode and (one_line(os.fsdecode(done.stderr), 200) or f"status {done.returncode}")
    except (OSError, subprocess.TimeoutExpired) as failure:
        error = one_line(str(failure), 200)
    cure = f"; {_ALLOW_NAMESPACES}" * (name == BUBBLEWRAP)
    return Sandbox(name, program, f"{file} cannot start a sandbox ({error}){cure}" if error else None)


def bubblewrap_arguments(
    copy: Copy,
    workdir: Path,
    readable: Iterable[Path],
    stand_ins: Mapping[Path, Path],
    settings: SandboxSettings,
) -> list[str]:
    """The machine is read-only, private folders are empty, and the copy stands at the project's own path."""
    mounts: dict[Path, tuple[str | Path, ...]] = {path: ("--tmpfs",) for path in _hidden() if path.is_dir()}
    mounts[Path("/tmp").resolve()] = ("--bind", copy.temporary)
    if (home := Path.home().resolve()).is_dir() and home.parent != home:
        mounts[home] = ("--bind", copy.home)
    hidden = set(mounts) - {copy.root}
    layered = ("--overlay-src", copy.root, "--overlay", copy.files, copy.work)
    mounts[copy.root] = layered if copy.is_overlay else ("--bind", copy.files)
    resolver = [Path("/etc/resolv.conf").resolve()] if settings.network else []
    for path in sorted({*readable, *resolver, *map(Path, _ALWAYS_READABLE)}):
        if _nearest(path, mounts) in hidden and path not in hidden:
            mounts[path] = ("--ro-bind-try", path)
    for flag, paths in (("--ro-bind-try", settings.read), ("--bind-try", settings.write)):
        mounts |= {path: (flag, path) for path in map(Path, paths) if not path.is_relative_to(copy.root)}
    mounts |= {path: ("--ro-bind", stand_in) for path, stand_in in stand_ins.items()}
    # A socket in a read-only folder can still be connected to.
    opened = {*map(Path, (*settings.read, *settings.write))}
    for path in (*_sockets(), *([config_file().resolve()] if config_file().is_file() else [])):
        if _nearest(path, mounts) not in {*hidden, *opened, copy.root}:
            mounts[path] = ("--ro-bind", "/dev/null")
    words = [word for path in sorted(mounts) for word in (*mounts[path], path)]
    words += [word for path in mounts if mounts[path] == ("--tmpfs",) for word in ("--remount-ro", path)]
    words += ["--bind", copy.shared_memory, "/dev/shm", "--remount-ro", "/dev"]
    network = ["--share-net"] if settings.network else []
    return [*_ISOLATION, *network, *_BASE, *map(str, words), "--chdir", str(workdir)]


def seatbelt_arguments(
    copy: Copy, readable: Iterable[Path], shut: Iterable[Path], settings: SandboxSettings
) -> list[str]:
    """Later rules win. Paths are passed as parameters, so that none has to be quoted."""
    rules = ["(version 1)", "(allow default)", "(deny file-write*)", "(deny appleevent-send lsopen)"]
    rules += ['(deny mach-lookup (global-name "com.apple.SecurityServer"))']  # the keychain
    rules += [] if settings.network else ["(deny network*)"]
    writable = (copy.scratch, "/dev", *settings.write)
    parameters = list[str]()
    for rule, paths in (
        ("deny file-read-data", (*_hidden(), Path.home().resolve(), config_file().resolve(), copy.root)),
        ("allow file-read-data", (*sorted(readable), *settings.read, *writable)),
        ("deny file-read-data", shut),
        ("allow file-write*", writable),
    ):
        for path in paths:
            rules.append(f'({rule} (subpath (param "P{len(rules)}")))')
            parameters += ["-D", f"P{len(rules) - 1}={path}"]
    return [*parameters, "-p", "\n".join(rules)]


def _hidden() -> list[Path]:
    return [Path(os.path.realpath(path)) for path in (*_PRIVATE, data_dir())]


def _nearest(path: Path, mounts: Iterable[Path]) -> Path | None:
    """The mount that the path lies in."""
    return max((each for each in mounts if path.is_relative_to(each)), default=None)


def _sockets() -> Iterator[Path]:
    with suppress(OSError):
        table = os.fsdecode(Path("/proc/net/unix").read_bytes())
        for name in {"/" + line.partition(" /")[2] for line in table.splitlines()}:
            with suppress(OSError):
                if stat.S_ISSOCK(os.stat(name).st_mode):
                    yield Path(os.path.realpath(name))
