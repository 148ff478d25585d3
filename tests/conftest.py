"""Every test runs with a scratch HOME, and sees none of this machine's keys, configs or agent CLIs."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.scripted import Panel

ROOT = Path(__file__).parent.parent
MODEL_CACHE = Path(os.environ.get("SWARM_TUI_CACHE") or ROOT / ".cache" / "swarm-tui")

# What a download needs in order to pass a proxy or reach a mirror.
_KEPT_PREFIXES = ("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "LANG", "LC_", "TMPDIR", "PYTEST_", "OPENBLAS_")
_KEPT_SUFFIXES = ("_CA_BUNDLE", "_PROXY", "_proxy")
_TOOLS = ("sh", "bash", "env", "cat", "sleep", "git", "ps", "dirname", "true", "false", "bwrap")
_TOOLS += ("cp", "mkdir", "ln")

# A busy machine must not fail a property for being slow.
_UNTIMED = {"deadline": None, "suppress_health_check": [HealthCheck.too_slow], "database": None}
settings.register_profile("seeded", derandomize=True, **_UNTIMED)
settings.register_profile("thorough", derandomize=False, max_examples=3000, **_UNTIMED)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def plain_path(tmp_path_factory):
    """A PATH with a few standard tools and nothing else."""
    folder = tmp_path_factory.mktemp("bin")
    for tool in _TOOLS:
        if found := shutil.which(tool, path=os.defpath + os.pathsep + os.environ["PATH"]):
            (folder / tool).symlink_to(found)
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, plain_path):
    for name in list(os.environ):
        if not name.startswith(_KEPT_PREFIXES) and not name.endswith(_KEPT_SUFFIXES):
            monkeypatch.delenv(name)
    home, project = tmp_path / "home", tmp_path / "project"
    home.mkdir()
    project.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", str(plain_path))
    monkeypatch.setenv("SWARM_TUI_HOME", str(home / "data"))
    monkeypatch.setenv("SWARM_TUI_CACHE", str(MODEL_CACHE))
    monkeypatch.setenv("SWARM_TUI_LOCAL_MODEL", "smollm2-135m")
    monkeypatch.setenv("SWARM_TUI_LOCAL_SERVERS", "")  # so that discovery knocks at no default port
    monkeypatch.chdir(project)
    return home


@pytest.fixture
def panel(tmp_path, monkeypatch, home):
    panel = Panel(tmp_path / "panel")
    monkeypatch.setenv("SWARM_TUI_CONFIG", str(panel.config))
    return panel
