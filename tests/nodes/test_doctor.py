import json

import pytest

from swarm_tui.config.catalogs import load_catalogs
from swarm_tui.host.paths import config_file
from swarm_tui.launch.doctor import examine
from tests.nodes.programs import install, node, python, swarm_tui
from tests.support.inline import Bench
from tests.support.provider import Provider, Reply

KEY = {"api_key_env": "MY_KEY", "env": {"MY_KEY": "a-secret-key"}}


async def test_a_cli_that_lost_a_flag_is_named_with_the_file_that_mends_it():
    install("gemini", "print('9.1.0' if '--version' in sys.argv else '--output-format --model --policy')")
    checkup = await examine(node(agent="gemini"))

    assert (checkup.installed, checkup.version, checkup.family) == (True, "9.1.0", "google")
    assert "--skip-trust" in checkup.problems[0] and "--policy" not in checkup.problems[0]
    assert "agents/gemini.toml" in checkup.problems[0]


@pytest.mark.parametrize(
    ("table", "enforced"),
    [
        ({"agent": "claude"}, True),
        ({"agent": "claude", "args": ["--tools", "default"]}, False),
        ({"agent": "agy"}, False),
        ({"acp": ["no-such-agent"]}, False),
        ({"command": ["no-such-program"]}, False),
        ({"gguf": "no-such-file.gguf"}, True),
    ],
)
async def test_what_is_not_installed_has_a_cure_and_says_whether_read_only_is_enforced(table, enforced):
    checkup = await examine(node(**table))
    assert (checkup.installed, len(checkup.problems), checkup.read_only.enforced) == (False, 1, enforced)


async def test_a_servers_key_and_model_are_checked_without_a_call():
    with Provider(models=["llama3"]) as good, Provider(models=Reply(status=401)) as strict:
        known = await examine(node(url=good.url, model="lama3", **KEY))
        refused = await examine(node(url=strict.url, **KEY))

    assert known.signed_in and "did you mean 'llama3'" in known.notes[0]
    assert good.other_requests[0].headers["authorization"] == "Bearer a-secret-key"
    assert refused.signed_in is False and "MY_KEY" in refused.problems[0]
    assert good.requests == strict.requests == []


async def test_a_failed_call_shows_its_cause_without_the_key_or_an_escape():
    leaky = python("sys.exit('\\x1b]0;title\\x07bad key ' + os.environ['MY_KEY'])")
    checkup = await examine(node(command=leaky, env=KEY["env"]), call=True)
    assert checkup.problems == ["A call failed: exited with status 1: bad key [masked]"]


@pytest.mark.slow
def test_doctor_calls_each_node_once_only_when_asked_and_exits_1_on_a_problem():
    config_file().parent.mkdir(parents=True)
    with Provider(Reply("OK", model="m1-real")) as server:
        config_file().write_text(
            f'[[node]]\nname = "web"\nurl = "{server.url}"\nmodel = "m1"\n'
            '[[node]]\nname = "agy"\nagent = "agy"'
        )
        quiet = swarm_tui("doctor")
        assert server.requests == []
        called = swarm_tui("doctor", "--call", "--json", "-a", "web")

    assert quiet.returncode == 1
    assert "✓ web" in quiet.stdout and "✗ agy" in quiet.stdout and "untried" in quiet.stdout
    assert (called.returncode, len(server.requests)) == (0, 1)
    assert json.loads(called.stdout)["nodes"][0]["call"]["model"] == "m1-real"


def test_with_no_config_it_shows_the_embedded_model_and_what_could_be_added():
    install("claude", "pass")
    report = json.loads(swarm_tui("doctor", "--json").stdout)
    assert [[node["name"] for node in report[key]] for key in ("nodes", "found")] == [["local"], ["claude"]]


async def test_a_catalog_is_checked_against_its_providers_list():
    first, *others = (model.id for model in load_catalogs()["free"].models)
    with Provider(models=others) as server:
        checkup = await examine(node(provider="openrouter", url=server.url, model=others[0], **KEY))
    assert [note.partition(", which")[0] for note in checkup.notes] == [f"The free catalog has {first}"]


async def test_a_kind_of_node_that_has_no_diagnosis_of_its_own_gets_the_default():
    checkup = await examine(Bench().nodes["alpha"])
    assert (checkup.installed, checkup.problems, checkup.read_only.enforced) == (True, [], False)
