"""Waiting out overloads, limits on calls at a time, and what counts against a timeout."""

import asyncio
import time

import pytest

from swarm_tui.domain.facts import Result
from swarm_tui.domain.node import NodeError
from swarm_tui.domain.options import Options
from swarm_tui.domain.prompt import Prompt
from swarm_tui.domain.protocol import Protocol
from swarm_tui.domain.run import Call, answers
from swarm_tui.domain.seat import Seat
from swarm_tui.domain.usage import Usage
from swarm_tui.engine import pacing
from swarm_tui.engine.cut_prompts import was_cut
from swarm_tui.engine.timeouts import CallTimer
from swarm_tui.launch.running import folder_of
from tests.support.inline import Bench, result_of
from tests.support.scripted import eventually

BUSY = NodeError("429", overloaded=True)
GONE = NodeError("refused", unreachable=True)


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(pacing, "_BACKOFF_SECONDS", (0.001,))


def asking(*nodes):
    """A protocol that asks each of these nodes once, all at the same time."""

    async def flow(run, options):
        calls = [
            Call(f"s{n}", Seat(id=f"s{n}", node=node), "seat", 1, Prompt("", "Say."))
            for n, node in enumerate(nodes)
        ]
        return Result(outcome={"answers": len(answers(await run.each(calls, run.ask)))})

    return Protocol("asking", 1, "", Options, flow, lambda *_: (1, 1))


def in_turn(*replies):
    remaining = list(replies)

    def respond(call):
        if isinstance(reply := remaining.pop(0) if remaining[1:] else remaining[0], Exception):
            raise reply
        return reply

    return respond


async def finished(bench, *nodes, **options):
    session = await bench.start(asking(*nodes), **options)
    await session.run()
    return result_of(session)


async def test_an_overload_costs_neither_retries_nor_the_cap_on_calls():
    result = await finished(Bench(in_turn(*[BUSY] * 9, "Yes.")), "alpha", "alpha", max_calls=2)
    assert (result["status"], result["outcome"]["answers"]) == ("done", 2)
    assert (result["calls"], len(result["failures"])) == (11, 9)


async def test_a_node_that_stays_overloaded_is_waited_for_once_and_not_once_a_step():
    bench = Bench(in_turn(NodeError("429", overloaded=True, retry_after=0.05)))
    bench.nodes["alpha"].overload_wait, bench.nodes["alpha"].max_concurrency = 0.01, 1
    result = await finished(bench, *["alpha"] * 10)
    assert (result["outcome"]["answers"], result["calls"]) == (0, 11)
    assert "overload_wait" in result["failures"][-1]["error"]


@pytest.mark.parametrize(("earlier", "answered"), [((), 0), (("Yes.",), 2)])
async def test_a_lost_server_is_waited_for_only_if_it_has_answered(earlier, answered):
    bench = Bench(in_turn(*earlier, *[GONE] * 6, "Yes."))
    for node in bench.nodes.values():
        node.server_address, node.server_concurrency = "one", 1
    assert (await finished(bench, "alpha", "beta"))["outcome"]["answers"] == answered


async def test_a_final_failure_is_not_sent_again():
    assert (await finished(Bench(in_turn(NodeError("long", "cut_off", final=True))), "alpha"))["calls"] == 1


async def test_a_wait_is_kept_over_a_resume_and_ends_when_the_user_says_so():
    bench = Bench(in_turn(NodeError("429", overloaded=True, retry_after=600), "Yes."))

    async def waiting(session):
        task = asyncio.create_task(session.run())
        await eventually(lambda: [each for each in session.streams.values() if each.phase == "backoff"])
        assert session.streams["s0"].until > time.time() + 300
        return task

    task = await waiting(first := await bench.start(asking("alpha")))
    first.quit()
    await task
    task = await waiting(second := bench.resume(folder_of(first), asking("alpha")))
    second.controls.retry_now()
    assert ((await task).status, len(bench.calls)) == ("done", 2)


@pytest.mark.parametrize("nodes", [["alpha"], ["alpha", "beta", "gamma"]])
async def test_a_server_that_refuses_is_sent_fewer_calls(nodes):
    in_flight = 0

    async def two_at_a_time(call):
        nonlocal in_flight
        if in_flight >= 2:
            raise BUSY
        in_flight += 1
        await asyncio.sleep(0.02)
        in_flight -= 1

    bench = Bench(two_at_a_time)
    for node in bench.nodes.values():
        node.max_concurrency, node.server_address, node.server_concurrency = 4, "one", 8
    result = await finished(bench, *(nodes * 45)[:45])
    assert result["outcome"]["answers"] == 45
    assert len(result["failures"]) < 20


async def test_time_in_a_servers_queue_does_not_count_against_a_timeout():
    timers = set()
    answering, queued = CallTimer(None, 600, timers), CallTimer(0.2, 600, timers)
    async with answering.running(), queued.running():
        for _ in range(40):
            await asyncio.sleep(0.01)
            answering.on_output()
    with pytest.raises(NodeError, match=r"after 0\.2 s"):
        async with queued.running():
            await asyncio.Event().wait()


async def test_time_for_which_the_process_was_stopped_does_not_count_against_a_timeout():
    async def sleeping_laptop(call):
        await asyncio.sleep(0)
        time.sleep(0.5)
        await asyncio.sleep(0.01)

    assert (await finished(Bench(sleeping_laptop), "alpha", timeout=0.3))["failures"] == []


PROSE = "The cache holds sessions for a day, and then it drops them. " * 700  # about 9,800 tokens


@pytest.mark.parametrize(
    ("prompt", "counted", "cut"),
    [
        (PROSE, 4096, True),
        (PROSE, 3000, True),
        (PROSE, 8191, True),
        (PROSE, 9000, False),
        (PROSE, 11, False),
        (("=" * 79 + "\n" + " " * 60 + "x\n") * 300, 1500, False),
        ("缓存把会话保存一天，然后丢弃。" * 500, 4500, False),
        ("Кэш хранит сеансы один день. " * 500, 4000, False),
    ],
    ids=range(8),
)
def test_a_count_far_below_the_least_possible_shows_a_cut_prompt(prompt, counted, cut):
    assert was_cut(prompt, Usage(input_tokens=counted)) == cut
