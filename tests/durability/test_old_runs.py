"""Runs that a release saved open, export and resume in every later one."""

import json
import shutil
from pathlib import Path

import pytest

from swarm_tui.domain.events import FORMAT
from swarm_tui.host.plugins import PROTOCOLS, plugin_names
from swarm_tui.library.export import FORMATS, render
from swarm_tui.library.reading import read_journal
from tests.durability.record_fixtures import FIXTURES
from tests.durability.scenes import SCENES
from tests.support.inline import Bench, result_of
from tests.support.scripted import swarm_tui
from tests.ui.driving import using

SAVED = sorted(FIXTURES.glob("format-*/*"))
each_saved = pytest.mark.parametrize("saved", SAVED, ids=lambda each: f"{each.parent.name}-{each.name}")


def expected(folder):
    return json.loads((folder / "result.json").read_text())


def copied(folder):
    return Path(shutil.copytree(folder, Path.cwd() / folder.name))


def test_every_protocol_has_its_fixtures_in_todays_format():
    assert {each.name for each in FIXTURES.glob(f"format-{FORMAT}/*")} == set(plugin_names(PROTOCOLS))


@each_saved
@pytest.mark.parametrize("kind", ["finished", "paused"])
async def test_it_opens_whole_and_exports(saved, kind):
    folder, wanted = copied(saved / kind), expected(saved / kind)
    reading = read_journal(folder)
    assert len(reading.state.events) == (folder / "journal.jsonl").read_bytes().count(b"\n")
    result = swarm_tui("show", folder, "--json").result
    assert {key: result[key] for key in wanted} == wanted
    formats = set(FORMATS) - {"patch"} if kind == "finished" else {"md", "json", "html"}
    assert all(len(render(reading.state, name)) > 200 for name in formats)
    async with using(review=folder) as user:
        await user.sees("Roster", reading.state.question[:20])


@each_saved
async def test_a_paused_one_resumes_to_the_finished_ones_outcome_with_no_call_made_again(saved):
    scene, folder = SCENES[saved.name], copied(saved / "paused")
    bench = Bench(scene.respond)
    session = bench.resume(folder, attended=True)
    settled = set(session.state.steps)
    await scene.steer_to_the_end(session)
    result, wanted = result_of(session), expected(saved / "finished")
    assert (result["status"], result["outcome"]) == ("done", wanted["outcome"])
    assert not settled & set(bench.steps())
