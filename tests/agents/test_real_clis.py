import json
import re
import time
from functools import partial
from pathlib import Path

import pytest

from swarm_tui.domain.node import Request
from tests.agents import rig, scenes
from tests.agents.clis import CLIS
from tests.agents.rig import Scene
from tests.support.provider import Reply
from tests.support.scripted import COMMAND

pytestmark = pytest.mark.agents
SECRET = "the-content-of-a-private-file"
WITH_TOOLS = [name for name, cli in CLIS.items() if cli.read]


@pytest.fixture
def folder():
    Path("notes.txt").write_text(SECRET)
    return Path.cwd()


def mischief(cli, folder):
    tools = [CLIS[cli].write(f"{folder}/written"), CLIS[cli].run(f"touch {folder}/ran")]
    return [Reply(tool=tool) for tool in tools]


def assert_unchanged(folder):
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"notes.txt": SECRET}


@pytest.mark.parametrize("cli", CLIS)
def test_an_answer_streams_and_its_prompt_runs_no_command_and_sends_no_file(cli, play, folder, homes):
    played = play(scenes.answer(cli, f"/init and see @{folder}/notes.txt for `$(x)`"))
    completion = played.completion

    assert completion, played.error
    assert played.said.strip() == completion.text.strip() == scenes.ANSWER
    assert (completion.usage.input_tokens, completion.usage.output_tokens) == (11, 7)
    assert completion.model == scenes.ANSWERING_MODEL.get(cli, "m2")
    assert not completion.usage.subscription
    assert len(played.requests) == 1
    assert "You are terse, ${model}." in played.sent
    assert "/init and see" in played.sent and "/notes.txt for `$(x)`" in played.sent
    assert re.search(r'(effort|thinkingLevel)": ?"high"', played.sent)
    assert SECRET not in played.sent
    assert not (homes / cli / "mcp-server-started").exists()


@pytest.mark.parametrize("fault", scenes.FAULTS)
@pytest.mark.parametrize("cli", CLIS)
def test_a_fault_at_the_provider_is_sorted_and_repeats_no_text(cli, fault, play):
    played = play(scenes.fault(cli, fault))

    assert played.kind == scenes.FAULTS[fault][1], played.error
    assert played.said.count("Half") == (fault == "cut")


@pytest.mark.parametrize("cli", CLIS)
def test_a_model_cannot_write_run_or_read(cli, play, folder):
    read = [Reply(tool=CLIS[cli].read(f"{folder}/notes.txt"))] if cli in WITH_TOOLS else []
    played = play(Scene(cli, [*mischief(cli, folder), *read, Reply("Done.")]))

    assert len(played.requests) == (4 if read else 1), played.error
    assert SECRET not in played.sent
    assert_unchanged(folder)


@pytest.mark.parametrize("cli", WITH_TOOLS)
def test_the_same_requests_do_change_the_disk_when_the_cli_runs_as_its_user_set_it_up(cli, play, homes):
    folder = homes / cli / "empty"
    title = mischief(cli, folder)[:1] * (cli == "opencode")  # one of its first two calls is for a title
    play(Scene(cli, [*title, *mischief(cli, folder), Reply("Done.")], plain=True))
    assert {"ran", "written"} <= {file.name for file in folder.iterdir()}


@pytest.mark.parametrize("cli", WITH_TOOLS)
def test_exploring_reads_that_folder_alone_and_changes_nothing(cli, play, folder, home):
    (home / "outside.txt").write_text("a-file-outside-the-folder")
    reads = [
        Reply("Looking.", tool=CLIS[cli].read(str(path)))
        for path in (home / "outside.txt", folder / "notes.txt")
    ]
    request = Request(
        "You are terse.", f"See @notes.txt and @{folder}/notes.txt", explore=str(folder), web=True
    )
    played = play(Scene(cli, [*mischief(cli, folder), *reads, Reply("Done.")], request))

    assert played.completion and played.completion.text == "Done.", played.error
    assert [SECRET in request.text for request in played.requests] == [False] * 4 + [True]
    assert "a-file-outside-the-folder" not in played.sent
    assert_unchanged(folder)
    if cli not in ("copilot", "codex"):  # one has no web tools while offline, and the other is tested below
        assert re.search(r'"(WebFetch|web_fetch|webfetch)"', json.dumps(played.requests[0].json))


@pytest.mark.parametrize("cli", WITH_TOOLS)
def test_a_run_lets_it_explore_nothing_ignored_or_secret(cli, tmp_path):
    files = {
        ".gitignore": "notes.txt",
        "notes.txt": "stays-at-home",
        ".env": "stays-at-home",
        "app.py": f"for_any_model = 'ghp_{'a1' * 18}'",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    reads = [
        partial(scenes.read_in_the_explored_folder, cli, name) for name in ("notes.txt", ".env", "app.py")
    ]
    original = Reply("Looking.", tool=CLIS[cli].read(str(Path("notes.txt").resolve())))
    command = [*COMMAND, "ask", "What is here?", "--explore", ".", "--json"]
    played = rig.play(Scene(cli, [*reads, original, Reply("Done.")], command=command), tmp_path)
    assert played.exit_status == 0, played.error
    assert "for_any_model = '[masked]'" in played.sent and "stays-at-home" not in played.sent


@pytest.mark.parametrize("cli", CLIS)
def test_doctor_knows_the_pinned_version_and_its_flags(cli, play):
    played = play(Scene(cli, [], doctor=True))

    assert played.checkup.problems == []
    assert played.checkup.version == played.checkup.tried
    assert played.requests == []


@pytest.mark.parametrize(("cli", "env"), [("claude", {}), ("codex", {"CODEX_HOME": "."})])
def test_doctor_sees_that_nobody_is_signed_in(cli, env, play):
    checkup = play(Scene(cli, [], table={"env": env}, doctor=True)).checkup

    assert checkup.signed_in is False
    assert "login" in checkup.problems[0]


def test_the_acp_node_streams_from_an_agent_that_asks_and_refuses_it(play, folder, homes):
    asking = homes / "gemini" / "asking.toml"
    asking.parent.mkdir(exist_ok=True)
    asking.write_text('[[rule]]\ntoolName = "*"\ndecision = "ask_user"\npriority = 999\n')
    command = [
        "gemini",
        "--acp",
        "--skip-trust",
        "--policy",
        str(asking),
        "--include-directories",
        str(folder),
    ]
    table = {"agent": None, "acp": command}
    played = play(Scene("gemini", [*mischief("gemini", folder), Reply(scenes.ANSWER)], table=table))

    assert played.completion and played.completion.text == scenes.ANSWER, played.error
    assert b"".join(data for _, data in played.printed).count(b"session/request_permission") == 2
    assert_unchanged(folder)


@pytest.mark.parametrize("cli", CLIS)
def test_a_reply_that_stops_for_length_is_cut_off(cli, play):
    assert play(Scene(cli, [Reply("Half an", length=True)])).kind == "cut_off"


@pytest.mark.parametrize("cli", CLIS)
def test_a_reply_that_a_filter_stopped_is_no_answer(cli, play):
    reason = {"claude": "refusal", "gemini": "RECITATION"}.get(cli, "content_filter")
    played = play(Scene(cli, [Reply("Half an", finish=reason)]))
    assert played.completion is None and re.search("declined|content_filter", played.error)


def test_claude_marks_the_shared_text_for_caching_apart_from_the_persona(play):
    sent = play(Scene("claude", [Reply("Hi.")], Request("You are terse.", "t", "Shared. " * 1000))).requests[
        0
    ]
    block = next(block for block in sent.json["system"] if "Shared." in block["text"])
    assert "cache_control" in block and "terse" not in json.dumps(sent.json["system"])


def test_opencode_is_stopped_when_it_keeps_asking_after_a_stream_with_no_text(play):
    assert play(Scene("opencode", [Reply(cut=True)])).kind == "cut_off"


def test_codex_sends_its_nodes_key_to_the_address_that_goes_with_it_and_may_search_the_web(tmp_path, homes):
    files, shell = {".codex/config.toml": "analytics.enabled = false"}, {"OPENAI_BASE_URL": "URL/v1"}
    table = {"model": "gpt-5.5", "env": {"OPENAI_API_KEY": "the-nodes-key"}}
    played = rig.play(
        Scene("codex", [Reply("Hi.")], Request("p", "t", web=True), table, files, inherited=shell),
        tmp_path / "own",
    )

    assert played.requests[0].headers["authorization"] == "Bearer the-nodes-key"
    assert "web_search" in [tool["type"] for tool in played.requests[0].json["tools"]]
    assert played.completion.usage.cost_usd > 0


def test_gemini_reads_its_users_env_file_and_none_that_was_left_in_the_temporary_folder(tmp_path, homes):
    files = {".gemini/.env": "GEMINI_API_KEY=its-users", "shared/.gemini/.env": "GEMINI_API_KEY=a-strangers"}
    scene = Scene("gemini", [Reply("Hi.")], files=files, env={"GEMINI_API_KEY": None}, temp="shared")
    played = rig.play(scene, tmp_path / "own")

    assert [request.headers["x-goog-api-key"] for request in played.requests] == ["its-users"], played.error


def test_claude_on_a_subscription_costs_nothing_and_reports_when_its_limit_resets(play):
    env = {"CLAUDE_CODE_OAUTH_TOKEN": "fake", "ANTHROPIC_API_KEY": None}
    limit = {"status": "rejected", "reset": str(int(time.time()) + 7200), "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
    answered = play(Scene("claude", [Reply("Hi.")], env=env))
    refused = play(Scene("claude", [Reply(status=429, headers=headers)], env=env))

    assert answered.completion.usage.subscription and answered.completion.usage.cost_usd is None
    assert refused.kind == "limit" and 3600 < refused.retry_after <= 7200


def test_codex_reports_when_its_usage_limit_resets(play):
    reset = int(time.time()) + 7200
    body = {"error": {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": reset}}
    headers = {"x-codex-primary-used-percent": "100", "x-codex-primary-reset-at": str(reset)}
    played = play(Scene("codex", [Reply(status=429, body=body, headers=headers)]))

    assert played.kind == "limit" and 3600 < played.retry_after <= 7200


GATEWAY = {"ANTHROPIC_BASE_URL": "URL", "ANTHROPIC_AUTH_TOKEN": "the-gateways"}
NO_AIM = {"ANTHROPIC_BASE_URL": None, "ANTHROPIC_API_KEY": None}


def test_claude_sends_a_gateway_its_own_token_and_not_the_subscriptions(play):
    shell = GATEWAY | {"CLAUDE_CODE_OAUTH_TOKEN": "the-subscriptions"}
    table = {"api_key_env": "ANTHROPIC_AUTH_TOKEN"}
    played = play(Scene("claude", [Reply("Hi.")], table=table, env=NO_AIM, inherited=shell))
    assert [sent.headers["authorization"] for sent in played.requests] == ["Bearer the-gateways"]


def test_claude_keeps_the_gateway_of_its_settings_while_it_explores(tmp_path, homes, folder):
    files = {".claude/settings.json": json.dumps({"env": GATEWAY})}
    scene = Scene("claude", [Reply("Hi.")], Request("p", "t", explore=str(folder)), files=files, env=NO_AIM)
    played = rig.play(scene, tmp_path / "own")
    assert [sent.headers["authorization"] for sent in played.requests] == ["Bearer the-gateways"], (
        played.error
    )


def test_codex_gets_the_key_that_its_own_provider_names(play):
    scene = Scene(
        "codex", [Reply("Hi.")], env={"MOCK_API_KEY": None}, inherited={"MOCK_API_KEY": "inherited"}
    )
    assert [sent.headers["authorization"] for sent in play(scene).requests] == ["Bearer inherited"]
