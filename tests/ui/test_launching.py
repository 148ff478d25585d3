"""From home to a run: the form, saved runs and the picker."""

import subprocess
from pathlib import Path

import pytest
from textual import events

from swarm_tui.config.loading import load_config
from swarm_tui.launch.plan import protocol_names
from swarm_tui.library.folders import run_ids, runs_dir
from swarm_tui.ui.shell import FormStart
from tests.support.inline import Bench
from tests.ui.driving import running, saved, using


@pytest.mark.slow
async def test_the_form_passes_the_brief_and_context_to_the_seats(panel):
    Path("notes.md").write_text("marker-in-the-file")
    async with using((80, 24)) as user:
        await user.sees("New run", "debate", "None yet", "alpha")
        await user.press(*"j" * protocol_names().index("debate"), "enter")
        await user.sees("What is your goal?", "8 to 16 calls")
        user.app.post_message(events.Paste("Redis?\r\nOr \x1b[31mnot?"))
        await user.sees("Or not?")
        await user.press(
            "enter",
            *"no",
            "down",
            "tab",
            "down",
            "down",
            "tab",
            "down",
            "tab",
            *"joy",
            "tab",
            "down",
            ";",
            *"dea",
            "down",
        )
        await user.tab_to("style")
        await user.press(*"quick")
        await user.sees("8 to 15 calls")
        await user.press("ctrl+s")
        await user.sees("Report")
        assert user.state.question == "Redis?\nOr not?"
    prompt = panel.prompt("r2/alpha")
    for said in ("find risks", "joy", "existing code patterns", "deadline", "marker-in-the-file"):
        assert said in prompt


@pytest.mark.slow
async def test_home_offers_the_presets_and_says_what_is_wrong_with_one(panel):
    deep = '[preset.deep]\nprotocol = "debate"\nrounds = 2\nnodes = ["beta", "gamma"]\nseed = 7'
    panel.configure("alpha", "beta", "gamma", extra=f'{deep}\n[preset.typo]\nprotocol = "ask"\nnodez = 1')
    async with using() as user:
        await user.sees("Your preset of debate · rounds 2 · nodes beta,gamma")
        await user.press("G", "enter")
        await user.sees("unknown key 'nodez'")
        await user.press("k", "enter", *"Why?", "ctrl+s")
        await user.sees("Done")
        assert (user.state.start.options["rounds"], user.state.settings.seed) == (2, 7)
    assert not panel.calls(node="alpha")


@pytest.mark.slow
async def test_a_refusal_shows_in_the_form_and_loses_nothing(panel):
    async with using(form=FormStart("debate", {"rounds": 99})) as user:
        await user.press("ctrl+s")
        await user.sees("There is no question yet")
        await user.press(*"Why?", "ctrl+s")
        await user.sees("✗ --rounds", "Why?")
        assert not run_ids()
        await user.tab_to("rounds")
        await user.press("backspace", "backspace", "ctrl+s")
        await user.sees("Report", "Why?")


@pytest.mark.slow
async def test_home_resumes_an_unfinished_run_beside_a_damaged_one(panel):
    panel.script({"wait_for": "go"})
    async with running() as user:
        await user.sees("said-by-alpha")
    (runs_dir() / "002-broken").mkdir()
    panel.release("go")
    async with using() as user:
        await user.sees("interrupted", "damaged")
        await user.press("/", *"redis", "enter")
        await user.no_longer_sees("damaged")
        await user.press("R")
        await user.sees("Report", "Done")
        await user.press("escape")
        await user.sees("Saved runs", " done ")


async def test_declining_the_nodes_that_were_found_is_remembered(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "fake")
    async with using() as user:
        await user.sees("Choose your nodes")
        await user.press("escape")
        await user.sees("Saved runs")
    async with using() as user:
        await user.sees("None yet")
        assert len(user.app.screen_stack) == 2
        await user.press("f")
        await user.sees("Choose your nodes")


@pytest.mark.slow
async def test_the_form_attaches_an_earlier_run_and_takes_the_less_usual_options(panel):
    await saved(question="Redis or Postgres for sessions?")
    async with using((80, 24), form=FormStart("debate")) as user:
        await user.press(*"Drop Redis?")
        await user.sees("Earlier: 001")
        await user.press("ctrl+r", "enter", "ctrl+l")
        await user.sees("The node that moderates", "Most calls", "Explore")
        await user.press(*"beta", "tab", "tab", "tab", *"x", "ctrl+s")
        await user.sees("Most calls: 'x' is no cap")
        await user.press("backspace", "3", "ctrl+s")
        await user.sees("PAUSED")
        assert user.state.start.setup.lead.name == "beta"
        await user.press("R", *"20", "enter")
        await user.sees("Done")
    assert "Next Steps" in panel.prompt("r1/alpha") and "Postgres for sessions" in panel.prompt("r1/alpha")


async def test_a_review_starts_from_an_empty_form(panel):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    Path("a.py").write_text("one\n")
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "one"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    Path("a.py").write_text("two\n")
    panel.script({"say": {"findings": []}})
    async with using(form=FormStart("review")) as user:
        await user.press("ctrl+s")
        await user.sees("Done", "Report")
    assert "+two" in panel.calls()[0]["prompt"].replace(" ", "")


async def test_a_run_at_its_cost_cap_resumes_under_a_new_one(panel):
    priced = {name: {"price": lambda *_: 1.0} for name in ("alpha", "beta", "gamma")}
    async with using(session=await Bench(**priced).start(max_cost=0.5)) as user:
        await user.sees("PAUSED")
        await user.press("R")
        await user.sees("The cap in US dollars", "0.5")
        await user.press("ctrl+u", *"lots", "enter")
        await user.sees("That is no cap")


async def test_a_first_run_offers_what_it_finds_and_saves_what_is_ticked(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "fake")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "fake")
    async with using((80, 24)) as user:
        await user.sees("Choose your nodes", "use 2 ticked")
        await user.press("space")
        await user.sees("use 1 ticked")
        await user.press("enter")
        await user.sees("Saved runs")
    assert len(load_config().nodes) == 1


async def test_with_no_node_home_warns_of_the_embedded_model():
    async with using() as user:
        await user.sees("None is configured", "not to be trusted")


async def test_home_shows_what_is_wrong_with_the_config(panel):
    panel.config.write_text("[[node]\n")
    async with using() as user:
        await user.sees("TOML:", "Expected")  # the path before them decides where the lines break
