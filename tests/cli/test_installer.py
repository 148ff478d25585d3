"""scripts/environment on a machine without uv. pip and uv are shell scripts that log how they were called."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.conftest import ROOT

PIP = """case "$*" in
*"config list"*) echo "global.index-url='https://mirror.example/simple'" ;;
*requirements.lock*) echo pip >>calls; exit $PIP_STATUS ;;
esac"""
UV = 'echo "uv $UV_DEFAULT_INDEX" >>calls; exit $UV_STATUS'


@pytest.fixture
def install(tmp_path):
    for name, source in {"python": "", "pip": PIP, "uv": UV}.items():
        (program := Path(".venv/bin", name)).parent.mkdir(parents=True, exist_ok=True)
        program.write_text(f"#!/bin/sh\n{source}\n")
        program.chmod(0o755)
    for name in ("scripts/environment", "pyproject.toml", "requirements.lock"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, name)
    (tools := tmp_path / "tools").mkdir()
    for name in ("cksum", "sed", "tail"):
        (tools / name).symlink_to(shutil.which(name, path=os.defpath))

    def install(uv=0, pip=0):
        env = {"PATH": f"{tools}:{os.environ['PATH']}", "UV_STATUS": str(uv), "PIP_STATUS": str(pip)}
        done = subprocess.run(["scripts/environment"], env=env, capture_output=True, text=True, check=False)
        assert done.stdout == ""
        return done.returncode, Path("calls").read_text().splitlines()

    return install


def test_uv_installs_from_pips_index_and_only_once(install):
    install()
    assert install() == (0, ["uv https://mirror.example/simple"])


def test_pip_takes_over_if_uv_fails(install):
    assert install(uv=1) == (0, ["uv https://mirror.example/simple", "pip"])


def test_a_failed_installation_is_tried_again_next_time(install):
    assert install(uv=1, pip=1)[0] == 2
    status, calls = install()
    assert (status, len(calls)) == (0, 3)
