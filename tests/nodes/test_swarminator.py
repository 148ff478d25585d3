import json
import os

import pytest

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import Request
from tests.nodes.programs import failure, install, node, reply

STAND_IN = """
if sys.argv[1] == "--help":
    sys.exit(print("Usage: swarminator --agent=NAME -m MODEL -p PERSONA -t SECONDS"))
if sys.argv[1] == "--list-agents":
    print("AGENT   BINARY  STATUS         PREFIXES")
    print("gemini  gemini  authenticated  google/")
    print("claude  claude  unavailable    claude/")
    print("codex   codex   available")
    sys.exit(print("kilo    kilo    authenticated  kilo/"))
if status := int(os.environ.get("STATUS", 0)):
    print("it went wrong", file=sys.stderr)
    sys.exit(status)
if "SILENT" not in os.environ:
    print(json.dumps([sys.argv[1:], sys.stdin.read(), os.listdir()]))
"""


@pytest.fixture(autouse=True)
def stand_in(home, monkeypatch):
    install("swarminator", STAND_IN, home / "go-bin")
    (home / ".profile").write_text('echo "Welcome!"; export PATH="$HOME/go-bin:$PATH"')
    monkeypatch.setenv("SHELL", "/bin/sh")


def runner(model="google/gemini-2.5-pro", **table):
    return node(agent="swarminator", model=model, **table)


async def test_it_runs_through_the_login_shell_in_an_empty_folder_with_the_persona_as_one_argument(home):
    persona = "You say \"$(touch ~/ran)\" and `x`.\n'Twice'."
    argv, document, files = json.loads(await reply(runner(), Request(persona, "/the document", timeout=89.5)))

    assert argv == ["--agent=gemini", "-m", "google/gemini-2.5-pro", "-p", persona, "-t", "90"]
    assert (document, files) == ("/the document", [])
    assert not os.path.exists(home / "ran")
    assert runner().info.family == "google"


@pytest.mark.parametrize(
    ("model", "table", "via"),
    [
        ("codex-mini", {}, "codex"),
        ("oai-gateway/gpt-5", {}, "kilo"),
        ("github-copilot/gpt-5-mini", {}, "kilo"),
        ("gpt-5", {}, "kilo"),
        ("minimax/m3", {}, "kilo"),
        ("google/gemma-4", {}, "gemini"),
        ("codex-mini", {"via": "kilo"}, "kilo"),
    ],
)
async def test_a_model_is_routed_to_the_first_usable_agent(model, table, via):
    assert json.loads(await reply(runner(model, **table)))[0][0] == f"--agent={via}"


@pytest.mark.parametrize(
    ("model", "cure"),
    [(None, "set its model"), ("acme/x", "via"), ("anthropic/opus", "no usable agent claude")],
)
async def test_preflight_refuses_a_model_with_no_usable_route(model, cure):
    with pytest.raises(Refused, match=cure):
        runner(model).check()
        await runner(model).prepare(lambda _: None)


async def test_preflight_refuses_it_when_the_login_shell_cannot_find_it(home):
    (home / ".profile").unlink()
    with pytest.raises(Refused, match="login shell's PATH"):
        await runner().prepare(lambda _: None)


@pytest.mark.parametrize(("status", "kind"), [(1, "permanent"), (2, "transient"), (3, "violation")])
async def test_its_exit_status_says_whether_to_retry(status, kind):
    error = await failure(runner(env={"STATUS": str(status)}))
    assert (error.kind, str(error)) == (kind, f"exited with status {status}: it went wrong")


async def test_success_with_no_text_is_a_failure():
    assert (await failure(runner(env={"SILENT": "1"}))).kind == "empty"


async def test_a_persona_and_document_that_outgrow_one_argument_are_refused():
    assert await reply(runner(), Request("p" * 100_000, "é" * 15_000))
    error = await failure(runner(), Request("p" * 100_000, "é" * 16_000))
    assert error.kind == "permanent" and "limit of 130,048" in str(error)
