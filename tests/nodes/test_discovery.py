import json
import sys

import pexpect
import pytest

from swarm_tui.config.discovery import USUAL_MODELS, discover
from swarm_tui.config.loading import load_config
from swarm_tui.config.starter import write_config
from swarm_tui.domain.errors import Refused
from swarm_tui.host.paths import config_file
from swarm_tui.nodes.http.providers import PROVIDERS
from tests.nodes.programs import install, swarm_tui, write_adapter
from tests.support.provider import Provider, Reply

SIGNED_IN = f"print({json.dumps({'loggedIn': True, 'authMethod': 'claude.ai'})!r})"
SIGNED_OUT = (
    """print('{"id":2,"result":{"account":null,"requiresOpenaiAuth":true}}', flush=True); time.sleep(600)"""
)


@pytest.fixture
def machine(home, monkeypatch):
    install("claude", SIGNED_IN)
    install("codex", SIGNED_OUT)
    install("gemini", "sys.exit('discovery has no reason to run this')")
    monkeypatch.setenv("GEMINI_API_KEY", "a-secret-key")


async def test_a_bare_machine_has_nothing():
    assert await discover() == []


async def test_clis_keys_and_servers_are_found_with_their_cost_and_no_model_is_called(machine, monkeypatch):
    write_adapter("broken", "command = 3")
    with Provider(models=["nomic-embed-text", 'qwen3:"8b"']) as server:
        monkeypatch.setenv("SWARM_TUI_LOCAL_SERVERS", f"ollama={server.url}")
        found = {each.name: each for each in await discover()}
        write_config(list(found.values()))
    nodes = load_config().nodes

    assert [name for name, each in found.items() if each.ready] == ["claude", "gemini", "google", "ollama"]
    assert "subscription" in found["claude"].description and "$" in found["google"].description
    assert "not signed in" in found["codex"].description
    assert [node.info.billing for node in nodes.values()][:4] == [
        "subscription",
        "metered",
        "metered",
        "free",
    ]
    assert nodes["ollama"].info.model == 'qwen3:"8b"'
    assert "a-secret-key" not in config_file().read_text()
    assert server.requests == []


async def test_every_keys_usual_model_has_a_price_and_a_family_of_its_own(monkeypatch):
    for provider in USUAL_MODELS:
        monkeypatch.setenv(PROVIDERS[provider].key_env, "key")
    write_config(await discover())
    nodes = load_config().nodes.values()

    assert all(node.price(1000, 1000) for node in nodes)
    assert len({node.info.family for node in nodes} - {"unknown"}) == 4


async def test_servers_of_one_kind_are_named_apart_and_what_is_no_server_is_left_out(monkeypatch):
    with Provider() as one, Provider(models=[]) as empty, Provider(models=Reply(body="<html>")) as other:
        servers = f"ollama={one.url}, ollama = {empty.url}/v1/,lmstudio={other.url}"
        monkeypatch.setenv("SWARM_TUI_LOCAL_SERVERS", servers)
        assert [(each.name, each.ready) for each in await discover()] == [
            ("ollama", True),
            ("ollama-2", False),
        ]


async def test_a_malformed_list_of_servers_is_refused(monkeypatch):
    monkeypatch.setenv("SWARM_TUI_LOCAL_SERVERS", "ollama")
    with pytest.raises(Refused, match="SWARM_TUI_LOCAL_SERVERS"):
        await discover()


async def test_an_existing_config_keeps_all_that_it_has_even_behind_a_link(machine, home):
    mine = '# mine\n[[node]]\nname = "claude"\ncommand = ["cat"]\n\n[keys]\nnote = "m"'
    (home / "dotfile").write_text(mine)
    config_file().parent.mkdir(parents=True)
    config_file().symlink_to(home / "dotfile")
    for _ in range(2):
        write_config(await discover())

    assert (home / "dotfile").read_text().startswith(mine)
    assert list(load_config().nodes) == ["claude", "gemini", "google", "codex"]


@pytest.mark.parametrize("text", ["[[node]", "node = []"])
async def test_a_config_that_cannot_be_added_to_is_left_alone(machine, text):
    config_file().parent.mkdir(parents=True)
    config_file().write_text(text)
    with pytest.raises(Refused, match=r"config\.toml"):
        write_config(await discover())
    assert config_file().read_text() == text


@pytest.mark.slow
def test_init_in_a_script_writes_only_what_a_flag_chose(machine):
    assert swarm_tui("init").returncode == 2
    assert "did you mean 'codex'" in swarm_tui("init", "-a", "codx").stderr
    assert not config_file().exists()

    assert swarm_tui("init", "-a", "codex").returncode == 0
    assert swarm_tui("init", "--yes").returncode == 0
    assert list(load_config().nodes) == ["codex", "claude", "gemini", "google"]


@pytest.mark.parametrize(("keys", "names"), [("\x1b[B jj \r", ["claude", "google", "codex"]), ("q", [])])
def test_init_in_a_terminal_writes_what_was_ticked(machine, keys, names):
    terminal = pexpect.spawn(
        sys.executable, ["-c", "from swarm_tui.cli.main import main; main()", "init"], timeout=60
    )
    terminal.expect_exact("[ ] codex")
    terminal.send(keys)
    terminal.expect(pexpect.EOF)

    assert list(load_config().nodes) == names


def test_init_writes_a_commented_config_where_the_variable_names_a_missing_one(home, monkeypatch):
    monkeypatch.setenv("SWARM_TUI_CONFIG", str(home / "new" / "swarm.toml"))
    assert swarm_tui("init").returncode == 0
    assert load_config().nodes == {}
    examples = config_file().read_text().partition("its lines.")[2]
    config_file().write_text(examples.replace("\n# ", "\n"))
    assert list(load_config().nodes) == ["claude", "grok", "llama"]
