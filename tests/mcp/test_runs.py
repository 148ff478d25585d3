"""Starting, steering and reading runs. A server is slow to start, so each test tells a longer story."""

import asyncio
from pathlib import Path

import pytest
from mcp import MCPError

from swarm_tui.launch.plan import protocol_names
from tests.durability.scenes import SCENES, script_of
from tests.mcp.agent import connected
from tests.promises.test_plugins import installed  # noqa: F401
from tests.support.inline import Bench
from tests.support.scripted import crash_logs, eventually, is_gone, swarm_tui
from tests.ui.test_terminal import terminal

ODD_PLUGINS = """
import asyncio, dataclasses, os
from premortem import PROTOCOL
from swarm_tui.domain.node import Progress
from swarm_tui.nodes.command import CommandNode

async def flow(run, options):
    print("stray output")
    raise ZeroDivisionError

BUGGY = dataclasses.replace(PROTOCOL, name="buggy", flow=flow)

class Slow(CommandNode):
    async def prepare(self, progress):
        progress(Progress("Warming up"))
        while self.info.model == "slow" and not os.path.exists("warm"):
            await asyncio.sleep(0.01)
"""


@pytest.fixture
def odd_plugins(panel, installed, tmp_path):  # noqa: F811
    site = tmp_path / "site"
    (site / "odd.py").write_text(ODD_PLUGINS)
    (points,) = site.glob("premortem*/entry_points.txt")
    points.write_text(points.read_text().strip() + "\nbuggy = odd:BUGGY\nbroken = nowhere:PROTOCOL\n")
    # Python imports this at start-up, which is how a command node comes to be slow to prepare.
    (site / "sitecustomize.py").write_text(
        "import odd, swarm_tui.nodes.command as command\ncommand.CommandNode = odd.Slow\n"
    )


@pytest.mark.slow
async def test_an_agent_steers_a_run_that_outlasts_its_calls_while_a_person_watches(panel):
    panel.script({"step": "r1/beta", "wait_for": "go"})
    Path("notes.md").write_text("We have one region.")
    async with connected() as agent:
        run = await agent.start("debate", options={"style": "quick", "rounds": 2}, context=["notes.md"])
        with pytest.raises(MCPError):
            await agent.client.call_tool("poll_run", {"run": run, "wait": 50}, read_timeout_seconds=0.1)
        while [each["seat"] for each in (await agent.call("poll_run", run=run, wait=0.1))["waiting_for"]] != [
            "beta"
        ]:
            pass
        seen = await agent.call("poll_run", run="1")
        assert (seen["status"], seen["calls"], seen["watch"]) == ("running", 3, "swarm-tui open 1")
        assert "1" in seen["stage"] and "alpha answered" in "\n".join(seen["log"])
        assert swarm_tui("show", run, "--json").result["status"] == "running"
        assert "live already" in await agent.refusal("resume_run", run=run)
        assert "no seat 'zeta'" in await agent.refusal("add_note", run=run, text="Hi", seats=["zeta"])

        with terminal("open", run) as person:
            person.sees("FOLLOWING", "Redis or not?")
            await agent.call("add_note", run=run, text="Mind the budget.")
            since = await agent.call("poll_run", run=run, cursor=seen["cursor"])
            assert since["log"] == ["You: note to all: Mind the budget."]
            person.sees("Mind the budget.")

        await eventually(lambda: panel.calls(step="r1/beta"))
        cancelled = await agent.call("cancel_run", run=run)
        assert (cancelled["status"], cancelled["resumable"]) == ("interrupted", True)
        await eventually(lambda: all(is_gone(call["pid"]) for call in panel.calls()))
        assert "has ended" in await agent.refusal("add_note", run=run, text="Late")

        panel.release("go")
        assert (await agent.resume(run, note="Assume Linux."))["status"] == "done"
        assert len(panel.calls(step="r1/alpha")) == 1
        for words in ("Mind the budget.", "Assume Linux.", "We have one region."):
            assert words in panel.prompt("r2/gamma")
        result = await agent.call("read_result", run=run)
        assert result | {"damage": None} == swarm_tui("show", run, "--json").result
        assert "Summary of Perspectives" in await agent.call("read_report", run="last")

        sequel = await agent.finish("ask", "And in winter?", follows=run)
        assert "view of beta in round 2" in panel.prompt("r1/beta")
        found = (await agent.call("search_runs", words="winter"))["runs"]
        assert [each["id"] for each in found] == [sequel["run"]]
        assert [each["id"] for each in (await agent.call("search_runs"))["runs"]] == [sequel["run"], run]


@pytest.mark.slow
async def test_every_built_in_protocol_is_listed_and_runs_to_its_end(panel):
    panel.configure("alpha", "beta", "gamma", extra="[mcp]\nmax_calls = 200")
    async with connected() as agent:
        listed = {each["name"]: each for each in (await agent.call("list_protocols"))["protocols"]}
        assert list(listed) == protocol_names()
        for name, protocol in listed.items():
            scene = SCENES[name]
            assert scene.options.keys() <= protocol["options"]["properties"].keys()
            scene.prepare()
            rehearsal = await Bench(scene.say).start(name, scene.options, scene.question, seed=1)
            panel.script(*script_of(await rehearsal.run()))
            options = scene.options | ({"fresh": True} if name == "review" else {})  # forget the rehearsal
            seen = await agent.finish(name, scene.question, options=options, seed=1)
            assert (seen["protocol"], seen["status"]) == (name, "done"), seen
            assert len(panel.calls(run=seen["run"])) == seen["calls"] > 0


@pytest.mark.slow
async def test_a_plugin_is_served_and_a_bug_in_one_run_spares_the_others(panel, odd_plugins):
    panel.script({"say": "Nobody knew Rust.", "wait_for": "go"})
    async with connected() as agent:
        listed = {each["name"]: each for each in (await agent.call("list_protocols"))["protocols"]}
        assert listed["premortem"]["options"]["properties"]["months"]["minimum"] == 1
        assert "fails to load" in listed["broken"]["problem"]
        run = await agent.start("premortem", options={"months": 12})
        assert (await agent.finish("buggy"))["status"] == "failed"
        assert "ZeroDivisionError" in crash_logs()
        panel.release("go")
        assert (await agent.end_of(run))["status"] == "done"
        assert (await agent.call("read_result", run=run))["outcome"]["beta"] == "Nobody knew Rust."
    assert "12 months later" in panel.prompt("r1/beta")


@pytest.mark.slow
async def test_a_slow_preparation_gives_a_ticket_to_follow_or_cancel(panel, odd_plugins):
    panel.configure("alpha", "beta", alpha={"model": "slow"})
    panel.script()
    async with connected() as agent:
        starts = [agent.call("start_run", protocol="ask", question="Why?", wait=0) for _ in range(2)]
        kept, dropped = [each["run"] for each in await asyncio.gather(*starts)]
        while (seen := await agent.call("poll_run", run=dropped, wait=0.1))["stage"] != "Warming up":
            assert seen["status"] == "preparing"
        assert "still preparing" in await agent.refusal("read_report", run=kept)
        assert (await agent.call("cancel_run", run=dropped))["status"] == "cancelled"
        assert "cancelled before" in await agent.refusal("poll_run", run=dropped)
        Path("warm").touch()
        assert (await agent.end_of(kept))["run"] == "001-why"
    assert len(panel.calls()) == 2
