"""Presets and shell completion."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.scripted import swarm_tui

PRESET = """
[preset.deep]
protocol = "debate"
nodes = ["gamma", "alpha"]
style = "quick"
rounds = 2
constraint = ["deadline", "no new servers"]
max-calls = 20
"""


@pytest.fixture
def configured(panel):
    def configure(extra=""):
        panel.configure("alpha", "beta", "gamma", extra=PRESET + extra)

    configure()
    return configure


def test_a_preset_is_a_command_and_flags_win_over_it(panel, configured):
    assert swarm_tui("deep", "Redis?", "--json").result["rounds"] == 2
    assert panel.steps(round=2) == ["r2/alpha", "r2/gamma", "synthesis"]
    assert "no new servers" in panel.prompt("r1/gamma")
    assert swarm_tui("debate", "Redis?", "--preset", "deep", "-r", 1, "--json").result["calls"] == 3
    assert "Your preset of debate" in swarm_tui("--help").stdout


def test_a_switch_and_a_flag_without_its_value_can_be_preset(configured):
    configured('[preset.tiny]\nprotocol = "ask"\nlocal = true\ncompare = true\nweb = false')
    plan = swarm_tui("tiny", "q", "--dry-run", "--json").result
    assert (plan["nodes"][0]["model"], plan["calls"]["least"]) == ("smollm2-135m", 2)


@pytest.mark.parametrize(
    ("extra", "arguments", "cause"),
    [
        ("stile = 'quick'", ["deep"], "unknown key 'stile' (did you mean 'style'?)"),
        ("moderator = 'loud'", ["deep"], "has a bad moderator"),
        ("[preset.bare]", ["bare"], "names no protocol"),
        ("", ["board", "--preset", "deep"], "is for debate"),
        ("", ["debate", "--preset", "deap"], "did you mean 'deep'"),
    ],
)
def test_a_bad_preset_is_named_with_the_cause(configured, extra, arguments, cause):
    configured(extra)
    assert cause in swarm_tui(*arguments, "q").refusal


@pytest.mark.slow
def test_bash_completes_commands_flags_nodes_and_runs(configured):
    swarm_tui("ask", "Redis?")
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def offered(line):
        script = f"""eval "$(swarm-tui completion bash)"
            COMP_WORDS=(swarm-tui {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _swarm_tui_completion swarm-tui; echo "${{COMPREPLY[*]}}" """
        return subprocess.check_output(["bash", "-c", script], env=env, text=True).split()

    assert offered("de") == ["debate", "decide", "delete", "deep"]
    assert offered("debate --mod") == ["--moderator"]
    assert offered("debate -a alpha,b") == ["alpha,beta"]
    assert offered("show 0") == ["001-redis"]
