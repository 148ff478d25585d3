import pytest

from tests.agents import rig


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """One HOME for each CLI, since some unpack themselves into it at their first start."""
    if not rig.is_installed():
        pytest.skip(rig.NOT_INSTALLED)
    return tmp_path_factory.mktemp("homes")


@pytest.fixture
def play(homes):
    return lambda scene: rig.play(scene, homes / scene.cli)
