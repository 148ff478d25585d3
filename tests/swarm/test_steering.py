"""The gates' acts, and the task graph, in a live run."""

import asyncio

import pytest

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import NodeError
from swarm_tui.domain.steering import Act
from swarm_tui.launch.running import folder_of
from tests.support.inline import Bench, result_of
from tests.support.scripted import eventually
from tests.swarm.replies import SMOOTH, plan, responder, task

THREE_TASKS = responder([plan(task("t1"), task("t2", "t1"), task("t3")), *SMOOTH])


async def stepped(acts_by_gate, respond=THREE_TASKS, options=None):
    bench = Bench(respond)
    session = await bench.start(
        "swarm", {"domain": "code"} if options is None else options, attended=True, step=True
    )
    running = asyncio.create_task(session.run())
    while not running.done():
        await eventually(lambda: session.state.hold or running.done())
        if session.state.hold:
            for act in acts_by_gate.get(session.state.at_gate.name, ()):
                session.controls.queue(act)
            session.controls.proceed()
    return bench, running.result(), result_of(session)


async def test_edited_documents_are_used_and_an_edited_specification_is_marked_unreviewed():
    bench, state, result = await stepped(
        {
            "p1": [Act(kind="edit_document", targets=("summary",), text="my own summary")],
            "p2": [Act(kind="edit_document", targets=("specification",), text="my own spec")],
        }
    )
    assert {"my own summary" in call["prompt"] for call in bench.calls if call["role"] == "synthesis"} == {
        True
    }
    assert {"my own spec" in call["prompt"] for call in bench.calls if call["role"] == "maker"} == {True}
    assert "**Unreviewed:**" in state.shown.artifacts["specification.md"].content
    assert "unreviewed" in result["report"]


async def test_a_document_can_be_edited_only_at_its_own_gate():
    with pytest.raises(Refused, match="Cannot edit summary"):
        await stepped({"p2": [Act(kind="edit_document", targets=("summary",), text="late")]})


async def test_tasks_can_be_edited_dropped_and_moved_after_the_plan():
    acts = [
        Act(kind="drop_task", targets=("t1",)),
        Act(kind="edit_task", targets=("t2",), text="Better title\n\nbetter brief"),
        Act(kind="raise_task", targets=("t3",)),
    ]
    bench, state, result = await stepped({"plan": acts})
    assert [(each["id"], each["title"]) for each in result["outcome"]["tasks"]] == [
        ("t3", "Do t3"),
        ("t2", "Better title"),
    ]
    assert any("better brief" in call["prompt"] for call in bench.calls)
    assert state.shown.items["frontier"]["t1"].state == "dropped"


async def test_the_user_is_asked_for_a_domain_that_the_lead_cannot_tell():
    respond = responder([{"role": "classify", "say": {"domain": "code", "deliverable": None}}, *SMOOTH])
    choice = Act(kind="choose_domain", targets=("domain",), choice="slides")
    _, _, result = await stepped({"domain": [choice]}, respond, options={})
    assert (result["status"], result["outcome"]["domain"]) == ("done", "slides")


@pytest.mark.parametrize("gate", ["p1", "p2", "plan"])
async def test_wrapping_up_goes_to_the_summary_and_says_that_the_work_is_unfinished(gate):
    bench, _, result = await stepped({gate: [Act(kind="wrap_up")]})
    assert (result["status"], result["confidence"], bench.calls[-1]["role"]) == ("done", "reduced", "summary")
    assert "deliverable is unfinished" in result["report"]
    assert not any(call["role"] == "maker" for call in bench.calls)


async def test_a_task_waits_for_no_other_than_its_own_and_a_pause_holds_between_calls():
    let_go = asyncio.Event()

    async def respond(call):
        if call["step"].startswith("p3/t3/maker/"):
            await let_go.wait()
        return THREE_TASKS(call)

    bench = Bench(respond)
    session = await bench.start("swarm", {"domain": "code"}, attended=True)
    running, tasks = asyncio.create_task(session.run()), session.state.shown.items["frontier"]
    await eventually(lambda: "t2" in tasks and tasks["t2"].state == "passed")
    session.controls.pause()
    let_go.set()
    await eventually(lambda: session.state.hold)
    assert "p3/t3/maker/select" not in bench.steps()
    session.controls.proceed()
    assert (await running).status == "done"


async def test_a_usage_limit_blocks_no_task():
    def respond(call):
        if call["step"].startswith("p3/t1/breaker"):
            raise NodeError("quota", "limit")
        return THREE_TASKS(call)

    session = await Bench(respond).start("swarm", {"domain": "code"})
    assert (await session.run()).status == "paused"
    later = Bench(THREE_TASKS).resume(folder_of(session))
    await later.run()
    assert {each["status"] for each in result_of(later)["outcome"]["tasks"]} == {"passed"}
