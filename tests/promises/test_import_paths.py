"""What a release offered to plug-ins and scripts can still be imported from where it was."""

from importlib import import_module
from pathlib import Path

import pytest

from swarm_tui import compat

OFFERED = [line.split() for file in Path(__file__).parent.glob("names-*.txt") for line in file.open()]


@pytest.mark.parametrize("line", OFFERED, ids=lambda line: line[0])
def test_every_released_name_imports(line):
    module = import_module(line[0])
    assert [name for name in line[1:] if not hasattr(module, name)] == []


def test_every_old_path_leads_somewhere():
    for old, new in compat.MOVED_MODULES.items():
        moved = vars(import_module(f"swarm_tui.{new}"))
        name = next(name for name in reversed(moved) if not name.startswith("_"))
        assert getattr(import_module(f"swarm_tui.{old}"), name) is moved[name]
    for old, names in compat.MOVED_NAMES.items():
        assert all(getattr(import_module(f"swarm_tui.{old}"), name) is not None for name in names)


def test_a_name_that_never_existed_is_still_an_import_error():
    with pytest.raises(ImportError, match="nothing"):
        from swarm_tui.domain.plain import nothing  # noqa: F401
