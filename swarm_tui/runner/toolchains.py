"""What a command needs from outside its project: a few variables, and the compilers and interpreters."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from swarm_tui.runner.settings import SandboxSettings

_VARIABLES = re.compile(
    r"PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|CI|VIRTUAL_ENV|CONDA_PREFIX|PYTHONPATH|NODE_PATH"
    r"|PYENV_(?:ROOT|VERSION)|NVM_DIR|VOLTA_HOME|ASDF_(?:DIR|DATA_DIR)|(?:CARGO|RUSTUP|JAVA|GEM)_HOME"
    r"|RUSTUP_TOOLCHAIN|GO(?:ROOT|PATH|MODCACHE)|GEM_PATH|RBENV_(?:ROOT|VERSION)|DOTNET_ROOT|SDKROOT"
    r"|LD_LIBRARY_PATH|PKG_CONFIG_PATH"
)
# Where a tool keeps its credentials beside its programs, as cargo and maven do, only the rest is listed.
_IN_HOME = (
    *(
        ".pyenv",
        ".local/share/uv/python",
        ".local/share/uv/tools",
        ".local/share/pipx/venvs",
        ".local/pipx/venvs",
    ),
    *(".virtualenvs", ".local/share/virtualenvs", ".cache/pypoetry/virtualenvs", ".local/share/hatch/env"),
    *(".nvm/versions", ".volta", ".local/share/fnm", ".bun/bin", ".deno/bin", ".cache/node/corepack"),
    *(".rustup", ".cargo/bin", ".cargo/registry", "go/pkg/mod", ".m2/repository", ".sdkman/candidates"),
    *(".rbenv", ".nuget/packages", ".asdf", ".tool-versions", ".local/share/mise", ".nix-profile"),
)
_PARTS_OF_AN_INSTALLATION = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")
_WORD = re.compile(r"""[^\s"';&|()<>=]+""")
_MOST_LINKS = 10


def environment(settings: SandboxSettings) -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if _VARIABLES.fullmatch(name) or name in settings.env
    }
    return {"PATH": os.defpath, "TERM": "dumb", "NO_COLOR": "1"} | kept


def toolchains(command: str, workdir: Path, root: Path) -> set[Path]:
    """The paths that stay readable, even where they lie in a hidden folder."""
    found = {Path.home() / name for name in _IN_HOME}
    folders = [Path(entry) for entry in os.get_exec_path() if os.path.isabs(entry)]
    programs = [
        Path(program)
        for word in _WORD.findall(command)
        if (program := shutil.which(workdir / os.path.expanduser(word) if "/" in word else word))
    ]
    environments = [each.parent for folder in {root, workdir} for each in folder.glob("*/pyvenv.cfg")]
    for start in (
        *programs,
        *(each / "python" for each in (*folders, *(each / "bin" for each in environments))),
    ):
        for link in _links(start):
            found |= {link, *_installation(link.parent)}
    found.update(part for folder in folders for part in (folder, *_installation(folder)))
    found |= {Path(os.path.realpath(path)) for path in found}
    return {path for path in found if os.path.exists(path) and not Path.home().is_relative_to(path)}


def _links(program: Path) -> Iterator[Path]:
    """The program, and each step of the way to the real file."""
    with suppress(OSError):
        for _ in range(_MOST_LINKS):
            yield (program := Path(os.path.normpath(program)))
            program = program.parent / program.readlink()


def _installation(folder: Path) -> list[Path]:
    return [folder.parent / part for part in _PARTS_OF_AN_INSTALLATION] if folder.name == "bin" else []
