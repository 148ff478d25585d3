import json
import os
import shutil

import pytest

from tests.nodes.programs import failure, install, node, reply, write_adapter

PROFILE = """
echo "Welcome!"; echo "You have mail." >&2; cd /
export PATH="$HOME/only-in-profile:$PATH"; export FROM_PROFILE=1; export MINE=profile
export OPENAI_API_KEY=billed; export ACME_API_KEY=chosen
"""
REPORT = "print(json.dumps([sys.argv[1:], sys.stdin.read(), os.getcwd(), dict(os.environ)]))"


@pytest.fixture(params=["sh", "bash", "zsh", "fish"], autouse=True)
def shell(request, home, monkeypatch):
    if not (path := shutil.which(request.param, path=os.defpath)):
        pytest.skip(f"{request.param} is not installed")
    monkeypatch.setenv("SHELL", path)
    (home / ".config" / "fish").mkdir(parents=True)
    (home / ".local/share/fish/generated_completions").mkdir(parents=True)  # or it would build them
    for name in (".profile", ".zprofile", ".config/fish/config.fish"):
        (home / name).write_text(PROFILE)
    install("my-model", REPORT, home / "only-in-profile")


async def test_a_command_gets_the_profile_and_its_own_arguments_and_no_banner():
    arguments = ["-l", "two words", "$(touch ran) `x` 'q\" \\ * ;", "", "a\nb"]
    command = node(command=["my-model", *arguments], login_shell=True, env={"MINE": "node"})
    command.check()
    argv, prompt, cwd, env = json.loads(await reply(command))

    assert (argv, prompt, cwd) == (arguments, "You are terse.\n\nSay hello.", os.getcwd())
    assert (env["FROM_PROFILE"], env["MINE"]) == ("1", "node")


async def test_an_agent_gets_only_the_profiles_key_that_its_node_names():
    write_adapter("mine", 'command = ["my-model"]')
    env = json.loads(await reply(node(agent="mine", login_shell=True, api_key_env="ACME_API_KEY")))[3]

    assert env["ACME_API_KEY"] == "chosen"
    assert "OPENAI_API_KEY" not in env


async def test_a_program_that_the_shell_cannot_find_fails_for_good_without_the_banner():
    error = await failure(node(command=["no-such-program"], login_shell=True))

    assert error.kind == "gone"
    assert "no-such-program" in str(error) and "mail" not in str(error)
