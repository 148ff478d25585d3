"""`swarm --check`: the user's command judges the edits, and no verdict overrules it."""

import json
import shutil
from pathlib import Path

import pytest

from swarm_tui.config.loading import load_config
from swarm_tui.domain.errors import Refused
from swarm_tui.mcp import sessions
from swarm_tui.mcp.arguments import Start
from swarm_tui.mcp.budget import Amount
from tests.support.marks import needs_sandbox
from tests.support.scripted import swarm_tui
from tests.swarm.replies import SMOOTH, diff, plan, task
from tests.swarm.test_edits import roles, run

pytestmark = needs_sandbox
CHECK = "sh test.sh"
GOOD, BAD = (diff("a.sh", "-A=1", f"+A={value}") for value in (2, 0))
QUICK = ("--quick", "--check", CHECK, "-c", ".")


@pytest.fixture(autouse=True)
def project(home):
    Path("a.sh").write_text("A=1\n")
    Path("b.sh").write_text("B=1\n")
    expect("-gt 1")


def expect(comparison):
    Path("test.sh").write_text(f". ./a.sh; . ./b.sh; echo sum is $((A + B)); [ $((A + B)) {comparison} ]\n")


def said(role, reply, **rule):
    return {"role": role, "say": reply, **rule}


def runs_of(done):
    events = map(json.loads, (done.folder / "journal.jsonl").read_text().splitlines())
    return [event["key"] for event in events if event.get("name") == "run_command"]


def test_a_failure_goes_to_the_fixer_and_the_report_opens_with_the_result(swarm, panel):
    done = swarm(said("maker", BAD), said("maker-fix", GOOD), flags=QUICK)
    assert [call["role"] for call in panel.calls()] == ["maker"] * 2 + ["maker-fix"] * 2 + ["breaker"] * 2
    assert "sum is 1" in panel.calls(role="maker-fix")[0]["prompt"]
    assert done.result["outcome"]["check"] == {
        "command": CHECK,
        "status": "passed",
        "baseline": "passed",
        "tests": None,
    }
    report = swarm_tui("show", "last").stdout
    assert report.startswith(f"# 1 file changed, +1 -1; the check passed: {CHECK}\n")
    assert swarm_tui("export", "last", "-f", "patch").stdout in report and "sum is 3" in report
    assert (len(runs_of(done)), Path("a.sh").read_text()) == (2, "A=1\n")


async def test_no_verdict_overrules_a_failure():
    bench, result = await run(said("maker*", BAD), check=CHECK)
    assert (result["status"], result["outcome"]["check"]["status"]) == ("stopped", "failed")
    assert "breaker" not in roles(bench) and "sum is 1" in result["report"]


async def test_a_check_that_saw_no_patch_has_not_passed():
    _, result = await run(check=CHECK, quick=True)
    assert (result["status"], result["outcome"]["check"]["status"]) == ("stopped", "not-run")


async def test_the_candidate_that_passes_is_taken():
    bench, result = await run(said("maker", BAD, node="alpha"), said("maker", GOOD), check=CHECK, quick=True)
    assert roles(bench) == ["maker", "maker", "breaker", "breaker"] and "+A=2" in result["report"]


async def test_tests_that_were_written_first_bind_only_the_whole_patch():
    expect("-eq 4")
    tasks = plan(task("t1"), task("t2")), said("maker", GOOD, step="p3/t1/*")
    bench, result = await run(*tasks, said("maker", diff("b.sh", "-B=1", "+B=2")), check=CHECK)
    assert result["outcome"]["check"] == {
        "command": CHECK,
        "status": "passed",
        "baseline": "failed",
        "tests": None,
    }
    assert "maker-fix" not in roles(bench)


@pytest.mark.parametrize(("value", "status", "check"), [(1, "done", "passed"), (7, "stopped", "failed")])
async def test_tasks_that_pass_alone_and_fail_together_go_to_the_fixer(value, status, check):
    expect("-lt 4")
    bench, result = await run(
        plan(task("t1"), task("t2")),
        said("maker", GOOD, step="p3/t1/*"),
        said("maker", diff("b.sh", "-B=1", "+B=2")),
        said("maker-fix", diff("a.sh", "-A=2", f"+A={value}")),
        check=CHECK,
    )
    assert (result["status"], result["outcome"]["check"]["status"]) == (status, check)
    assert "sum is 4" in next(call["prompt"] for call in bench.calls if call["role"] == "maker-fix")
    assert [each["id"] for each in result["outcome"]["tasks"]] == ["t1", "t2"]


@pytest.mark.slow
def test_a_resume_runs_nothing_twice(swarm, panel):
    assert (
        swarm(said("maker", GOOD), {"role": "breaker", "exit": 1}, flags=QUICK).result["status"] == "stopped"
    )
    panel.script(*SMOOTH)
    done = swarm_tui("resume", "last", "--json")
    assert (done.result["outcome"]["check"]["status"], len(runs_of(done))) == ("passed", 1)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("absent -q", "not found"),
        (" ", "blank"),
        ("./a.sh", "ermission"),
        ("echo 'a", "cannot start"),
        ("API_KEY=x9Qz8Lm2Kp4Wv7 true", "secret"),
    ],
)
def test_a_command_that_cannot_start_is_refused_before_any_call(swarm, panel, command, cause):
    assert cause in swarm(flags=("--check", command)).refusal
    assert panel.calls() == []


def test_without_a_sandbox_it_runs_only_when_told_to(swarm, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    flags = ("--quick", "--check", ". ./test.sh")
    assert "--no-sandbox" in swarm(flags=flags).refusal
    done = swarm(said("maker", GOOD), flags=(*flags, "--no-sandbox"))
    assert (done.result["outcome"]["check"]["status"], Path("a.sh").read_text()) == ("passed", "A=1\n")


def test_a_dry_run_runs_nothing(panel, home):
    done = swarm_tui("swarm", "Add", "--check", f"echo > {home}/ran", "--no-sandbox", "--dry-run")
    assert "with no sandbox" in done.stdout and not (home / "ran").exists()


def test_a_command_from_elsewhere_is_never_run(swarm, tmp_path):
    paused = swarm(said("maker", GOOD), flags=(*QUICK, "--max-calls", 1))
    sent = shutil.copytree(paused.folder, tmp_path / "sent")
    assert "comes from elsewhere" in swarm_tui("resume", sent).refusal
    assert "comes from elsewhere" in swarm_tui("fork", sent, "--at", "plan").refusal
    swarm_tui("export", "1", "-f", "json", "-o", tmp_path / "run.json")
    shutil.rmtree(paused.folder)
    assert swarm_tui("import", tmp_path / "run.json").status == 0
    for command in (("resume", "last"), ("fork", "last", "--at", "plan")):
        assert "a command that was given elsewhere" in swarm_tui(*command).refusal


async def test_an_agent_can_only_name_a_command_of_the_config(panel):
    async def start(**options):
        asked = Start(protocol="swarm", question="Add", options=options)
        await (await sessions.open_new(asked, load_config(), Amount(60, 2.0), lambda _: None)).close()

    panel.configure("alpha", "beta", extra=f"[mcp]\ncommands = [{CHECK!r}]")
    await start(check=CHECK)
    with pytest.raises(Refused, match="only the commands"):
        await start(check=f"{CHECK}; true")
    with pytest.raises(Refused, match="only in the sandbox"):
        await start(check=CHECK, no_sandbox=True)


@pytest.mark.parametrize("context", [("lib",), ("lib", "a.sh")])
async def test_the_check_starts_where_it_was_typed_and_any_attached_file_can_be_edited(context):
    Path("lib").mkdir()
    Path("lib/c.sh").write_text("C=1\n")
    edits = diff("lib/c.sh", "-C=1", "+C=2") + f"\n{GOOD}" * ("a.sh" in context)
    _, result = await run(said("maker", edits), context=context, check=f"{CHECK}; cat lib/c.sh", quick=True)
    assert f"sum is {len(context) + 1}\nC=2" in result["report"]
