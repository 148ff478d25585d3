"""Agent CLIs as nodes. An adapter, which is a data file, says how to run one; a decoder reads its stream."""

from pathlib import Path

from swarm_tui.host import paths


def adapter_names() -> list[str]:
    return sorted({file.stem for folder in adapter_folders() for file in folder.glob("[!.]*.toml")})


def adapter_folders() -> tuple[Path, Path]:
    """Ours, then the user's, whose files are laid over ours."""
    return paths.bundled_dir("references") / "agents", paths.user_dir("agents")
