"""From home to a run: the form, saved runs and the picker."""

from pathlib import Path

from textual import events

from swarm_tui.launch.config import load_config
from swarm_tui.launch.plan import protocol_names
from swarm_tui.library.folders import run_ids, runs_dir
from swarm_tui.ui.entry import FormStart
from tests.ui.driving import running, using


async def test_the_form_passes_the_brief_and_context_to_the_seats(panel):
    Path("notes.md").write_text("marker-in-the-file")
    async with using((80, 24)) as user:
        await user.sees("New run", "debate", "None yet", "alpha")
        await user.press(*"j" * protocol_names().index("debate"), "enter")
        await user.sees("What is your goal?", "4 to 8 calls")
        user.app.post_message(events.Paste("Redis?\r\nOr \x1b[31mnot?"))
        await user.sees("Or not?")
        await user.press(
            "enter", "down", "down", "tab", "down", "tab", *"joy", "tab", "down", ";", *"dea", "down"
        )
        await user.sees("8 to ")
        await user.press(*["tab"] * 6, *"no", "down", "ctrl+s")
        await user.sees("Report")
        assert user.state.question == "Redis?\nOr not?"
    prompt = panel.prompt("r2/alpha")
    for said in ("find risks", "joy", "existing code patterns", "deadline", "marker-in-the-file"):
        assert said in prompt


async def test_a_refusal_shows_in_the_form_and_loses_nothing(panel):
    async with using(form=FormStart("debate", {"rounds": 99})) as user:
        await user.press("ctrl+s")
        await user.sees("There is no question yet")
        await user.press(*"Why?", "ctrl+s")
        await user.sees("✗ --rounds", "Why?")
        assert not run_ids()
        await user.press(*["tab"] * 6, "backspace", "backspace", "ctrl+s")
        await user.sees("Report", "Why?")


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
        await user.sees("small embedded model", "not to be trusted")


async def test_home_shows_what_is_wrong_with_the_config(panel):
    panel.config.write_text("[[node]\n")
    async with using() as user:
        await user.sees("config.toml", "TOML")
