"""What the protocols put into the journal."""

import pytest

from tests.durability.scenes import SCENES
from tests.support.inline import Bench


@pytest.mark.parametrize("protocol", ["board", "brainstorm", "debate", "dialectic"])
async def test_a_row_is_recorded_again_only_when_it_has_changed(protocol):
    scene = SCENES[protocol]
    session = await Bench(scene.respond).start(protocol, scene.options)
    assert (await session.run()).status == "done"
    latest = {}
    for record in session.state.records.values():
        for row in (fact for fact in record.facts if fact.fact == "item"):
            assert latest.get((row.pane, row.id)) != row, record.key
            latest[row.pane, row.id] = row
    assert latest
