"""Where config, data, caches and the bundled files live. Never in the current folder."""

import os
from pathlib import Path

import platformdirs

from swarm_tui.domain.errors import Refused

_APP = "swarm-tui"
_PACKAGE = Path(__file__).parent.parent


def config_file() -> Path:
    return _from_environment("SWARM_TUI_CONFIG") or platformdirs.user_config_path(_APP) / "config.toml"


def data_dir() -> Path:
    return _from_environment("SWARM_TUI_HOME") or platformdirs.user_data_path(_APP)


def cache_dir() -> Path:
    """For what can be fetched or built again, such as models."""
    return _from_environment("SWARM_TUI_CACHE") or platformdirs.user_cache_path(_APP)


def bundled_dir(name: str) -> Path:
    """`references` or `themes`: inside the package in a wheel, and beside it in a checkout."""
    inside = _PACKAGE / name
    return inside if inside.is_dir() else _PACKAGE.parent / name


def user_dir(name: str) -> Path:
    """Where the user's own `agents`, `personas`, `models` or `themes` go."""
    return platformdirs.user_config_path(_APP) / name


def current_dir() -> Path:
    try:
        return Path.cwd()
    except OSError:
        raise Refused("The current folder is gone; change to another one.") from None


def storable(folder: Path) -> str:
    """A folder's path as a journal can hold it."""
    try:
        return str(folder).encode().decode()
    except UnicodeEncodeError:
        raise Refused(f"The name of the folder {folder} is not UTF-8; rename it.") from None


def _from_environment(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(os.path.expanduser(value)).absolute() if value else None
