import shutil

import pytest


def slow(*cases):
    """Cases of a parametrized test that only `scripts/test --slow` runs."""
    return [pytest.param(case, marks=pytest.mark.slow) for case in cases]


needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")
