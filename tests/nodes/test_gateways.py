"""A gateway's address and its key reach a CLI together, or not at all."""

import json

import pytest

from swarm_tui.domain.errors import Refused
from swarm_tui.nodes.inheritance import inherited
from tests.nodes.programs import failure, install, node, reply, write_adapter
from tests.support.scripted import swarm_tui

PAIRS = [
    ("ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN"),
    ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    ("OPENAI_BASE_URL", "OPENAI_API_KEY"),
    ("OPENAI_API_BASE", "CODEX_API_KEY"),
    ("GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"),
    ("GOOGLE_VERTEX_BASE_URL", "GOOGLE_API_KEY"),
    ("COPILOT_PROVIDER_BASE_URL", "COPILOT_PROVIDER_API_KEY"),
    ("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY"),
]


@pytest.fixture(autouse=True)
def programs(home):
    for name in ("claude", "codex", "show"):
        install(name, "print(json.dumps(dict(os.environ)))")
    write_adapter("show", f'command = ["{home}/bin/show"]')


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(("address", "key"), PAIRS)
def test_an_address_and_its_key_stay_or_go_together(address, key):
    shell = {address: "http://gateway", key: "k", "SHOP_BASE_URL": "http://shop"}
    assert list(inherited(shell, [], [])) == ["SHOP_BASE_URL"]
    assert list(inherited(shell, [], [key])) == ["SHOP_BASE_URL"]  # the node's own key is not the gateway's
    assert inherited(shell, [key], []) == inherited(shell, None, []) == shell
    assert inherited({address: "http://proxy", key: ""}, [], []) == {address: "http://proxy"}


async def test_a_gateway_that_a_login_shell_sets_is_withheld_with_its_key(home, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/sh")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "k")
    write(home / ".profile", "export ANTHROPIC_BASE_URL=http://gateway OTHER=1")
    env = json.loads(await reply(node(agent="show", login_shell=True)))
    assert "OTHER" in env and not [name for name in env if name.startswith("ANTHROPIC")]


@pytest.mark.parametrize("place", ["node", "settings"])
async def test_an_address_that_cannot_be_withheld_is_refused_without_its_key(home, monkeypatch, place):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "k")
    table = {"env": {"ANTHROPIC_BASE_URL": "http://gateway"}}
    if place == "settings":
        write(home / ".claude/settings.json", json.dumps(table))
        table = {}
    with pytest.raises(Refused, match='api_key_env = "ANTHROPIC_AUTH_TOKEN"'):
        node(agent="claude", **table).check()
    assert (await failure(node(agent="claude", **table))).kind == "permanent"
    node(agent="claude", api_key_env="ANTHROPIC_AUTH_TOKEN", **table).check()


async def test_a_user_who_has_only_the_gateway_is_told_how_to_use_it(monkeypatch):
    install("claude", """print('{"loggedIn": false}')""")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "k")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://gateway")
    with pytest.raises(Refused, match=r'ANTHROPIC_BASE_URL is not used.*"ANTHROPIC_AUTH_TOKEN"'):
        await node(agent="claude").prepare(lambda _: None)


def test_the_key_of_codexs_own_provider_is_passed_on_or_named(home, monkeypatch):
    config = 'model_provider = "azure"\nmodel_providers.azure.env_key = "AZURE_OPENAI_API_KEY"'
    write(home / ".codex/config.toml", config)
    with pytest.raises(Refused, match="AZURE_OPENAI_API_KEY"):
        node(agent="codex").check()
    for name in ("AZURE_OPENAI_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "a-secret-key")
    passed = node(agent="codex").program(["codex"]).inherits()
    assert [name for name in passed if name.endswith("_API_KEY")] == ["AZURE_OPENAI_API_KEY"]


async def test_codex_answers_although_its_account_cannot_be_read(home):
    server = """
    def send(**message):
        print(json.dumps(message), flush=True)
    for line in sys.stdin:
        asked = json.loads(line)
        if asked["method"] == "account/read":
            send(id=asked["id"], error={"code": -32603, "message": "the token could not be refreshed"})
        elif "id" in asked:
            send(id=asked["id"], result={})
        if asked["method"] == "turn/start":
            send(method="item/agentMessage/delta", params={"delta": "Hi."})
            send(method="turn/completed", params={"turn": {"status": "completed"}})
    """
    install("codex", server)
    codex = node(agent="codex")
    probe = codex.adapter.probe
    answered = await codex.program(["codex"]).ask(probe.account_input, probe.account_answered, seconds=600)
    await codex.prepare(lambda _: None)
    assert "could not be refreshed" in answered.stdout
    assert (await reply(codex), codex.info.billing) == ("Hi.", "subscription")


def test_preflight_says_that_a_gateway_is_not_used(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "k")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://gateway")
    done = swarm_tui("ask", "Redis?", "-a", "claude", "--dry-run")
    assert "claude: ANTHROPIC_BASE_URL is not used" in done.stdout + done.stderr
