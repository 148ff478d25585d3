import pytest

from tests.support.scripted import swarm_tui
from tests.swarm.replies import SMOOTH


@pytest.fixture
def swarm(panel):
    """Runs a swarm on subprocess nodes, for which all goes well but what the given rules say."""

    def run(*rules, flags=("--domain", "code")):
        panel.script(*rules, *SMOOTH)
        return swarm_tui("swarm", "Add a cache", "--json", *flags)

    return run
