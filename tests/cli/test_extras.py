"""What a missing extra is told as, and the command for each kind of installation."""

import json
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from types import SimpleNamespace

import pytest

from swarm_tui.host import extras
from tests.conftest import ROOT
from tests.ui.driving import saved, using

UV_RECEIPT = '[tool]\nrequirements = [{ name = "swarm-tui" }%s]\n'


@pytest.fixture
def command(monkeypatch, tmp_path):
    """The command that adds `pdf` to an installation that has `local`."""

    def command(origin, installer="pip", files=None):
        recorded = {"direct_url.json": origin and json.dumps(origin), "INSTALLER": f"{installer}\n"}
        monkeypatch.setattr(extras, "distribution", lambda _: SimpleNamespace(read_text=recorded.get))
        monkeypatch.setattr(extras, "find_spec", lambda module: module in extras.MODULES["local"])
        monkeypatch.setattr(sys, "prefix", str(tmp_path))
        monkeypatch.setattr(sys, "executable", "/env/python")
        for name, text in (files or {}).items():
            (tmp_path / name).write_text(text)
        return extras.missing_extras("local", "pdf").split("`")[1]

    return command


def test_each_extra_is_recognised_by_a_module_of_each_of_its_packages():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    providers = packages_distributions()
    assert set(extras.MODULES) == set(declared) - {"all", "dev"}
    for extra, modules in extras.MODULES.items():
        packages = {providers[module][0].replace("_", "-") for module in modules}
        assert packages == {re.match(r"[\w-]+", requirement)[0] for requirement in declared[extra]}


@pytest.mark.parametrize(
    ("installer", "files", "expected"),
    [
        ("pip", {}, "/env/python -m pip install"),
        ("uv", {}, "uv pip install --python /env/python"),
        ("pip", {"pipx_metadata.json": "{}"}, "pipx install --force"),
        ("uv", {"uv-receipt.toml": UV_RECEIPT % ""}, "uv tool install"),
        (
            "uv",
            {"uv-receipt.toml": UV_RECEIPT % ', { name = "plug-in" }'},
            "uv pip install --python /env/python",
        ),
    ],
)
def test_the_command_fits_the_installer_and_keeps_what_is_there(command, installer, files, expected):
    clone = Path("my clone").absolute()
    clone.mkdir()
    assert command({"url": clone.as_uri()}, installer, files) == f"{expected} '{clone}[local,pdf]'"


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        ({"url": "file:///", "dir_info": {"editable": True}}, "--editable '/[local,pdf]'"),
        ({"url": "file:///gone/ours.whl"}, "'/path/to/your/clone[local,pdf]'"),
        (None, "'/path/to/your/clone[local,pdf]'"),
        ({"url": "https://example.com/ours.whl"}, "'swarm-tui[local,pdf] @ https://example.com/ours.whl'"),
        (
            {"url": "https://example.com/ours", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "'swarm-tui[local,pdf] @ git+https://example.com/ours@abc'",
        ),
    ],
)
def test_the_command_installs_from_where_this_copy_came_and_never_by_name(command, origin, expected):
    assert command(origin) == f"/env/python -m pip install {expected}"


async def test_the_screen_names_a_missing_extra_on_home_and_for_an_export(monkeypatch):
    folder = await saved("ask")
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    monkeypatch.setattr("swarm_tui.ui.entry.offers_nodes", lambda: False)
    async with using() as user:
        await user.sees("needs the extra 'local'")
    async with using(review=folder) as user:
        await user.press("e", *"pptx", "enter")
        await user.until(lambda: user.said)
        assert user.said[-1].startswith("An export to pptx needs the extras 'pdf' and 'documents', which `")
