"""Seeking in a saved run, and following a live one."""

import asyncio
import subprocess

import pytest

from swarm_tui.domain.events import Recorded, encode_event
from swarm_tui.domain.facts import Item
from swarm_tui.domain.fold import fold
from swarm_tui.library.folders import find_run
from swarm_tui.library.reading import read_journal
from swarm_tui.library.timeline import Timeline
from tests.library.runs import EVENTFUL, eventful, saved_debate
from tests.support.scripted import COMMAND, eventually


@pytest.mark.parametrize("protocol", EVENTFUL)
async def test_every_moment_is_the_fold_of_the_events_up_to_it(protocol):
    timeline = Timeline(await eventful(protocol))
    assert timeline.latest.status == "done"
    for index in reversed(range(timeline.last + 1)):
        assert timeline.state_at(index) == fold(timeline.events[: index + 1])


@pytest.mark.slow
async def test_a_long_journal_seeks_both_ways_without_one_moment_leaking_into_another():
    folder = await saved_debate(pause_after=1)
    with (folder / "journal.jsonl").open("ab") as journal:
        for number in range(7000):
            item = Item(pane="board", id=str(number % 900), text=str(number))
            journal.write(encode_event(Recorded(key=f"k{number}", facts=(item,))))
    timeline = Timeline(folder)
    for index in (6500, 511, 512, 513, 6145, 0, 6144, 6500, timeline.last):
        assert timeline.state_at(index) == fold(timeline.events[: index + 1])


async def test_seeking_by_round_goes_from_gate_to_gate():
    timeline = Timeline(await saved_debate())
    first, second = timeline.gates
    assert [timeline.gate_after(each) for each in (0, first.index, second.index)] == [
        first.index,
        second.index,
        timeline.last,
    ]
    assert [timeline.gate_before(each) for each in (timeline.last, first.index)] == [second.index, 0]
    assert (timeline.gate_at(0), timeline.gate_at(second.index - 1)) == (None, first)
    shown = timeline.state_at(first.index).shown.items["frontier"]
    texts = [item.text for item in shown.values()]
    assert "view of alpha in round 1" in texts and "view of alpha in round 2" not in texts


async def test_half_a_line_is_waited_for():
    folder = await saved_debate(pause_after=1)
    timeline, line = Timeline(folder), encode_event(late := Recorded(key="late", facts=()))
    with (folder / "journal.jsonl").open("ab", buffering=0) as journal:
        journal.write(line[:20])
        assert (timeline.catch_up(), timeline.damage) == ([], None)
        journal.write(line[20:])
    assert timeline.catch_up() == [late]


@pytest.mark.parametrize("ending", ["done", "interrupted"])
async def test_a_run_in_another_process_is_followed_to_its_end(panel, ending):
    panel.script({"wait_for": "go"})
    with subprocess.Popen(
        [*COMMAND, "debate", "Redis?", "-d", "quick"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as run:
        try:
            await eventually(lambda: len(panel.calls()) == 3)
            timeline = Timeline(find_run("last"))
            events = [*timeline.events]
            assert (timeline.live, timeline.latest.status) == (True, "running")
            asyncio.get_running_loop().call_soon(
                run.kill if ending == "interrupted" else lambda: panel.release("go")
            )
            async for new in timeline.follow():
                events += new
        finally:
            panel.release("go")
    assert timeline.latest.status == ending
    assert events == read_journal(timeline.folder).state.events
