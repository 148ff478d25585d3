"""The layouts that claude-octopus folders have in public repositories, with model-written contents."""

from pathlib import Path

import pytest

from swarm_tui.library.folders import find_run
from swarm_tui.library.importing import import_runs
from swarm_tui.library.reading import load_state

CONTEXT = "# Debate 12: Drinks\n\n**Question:** Tea?\n**Advisors:** Codex (terminal), Gemini Pro\n"


def imported(pages, *answers):
    for name, text in ({name: f"Said in {name}" for name in answers} | pages).items():
        Path("debate", name).parent.mkdir(parents=True, exist_ok=True)
        Path("debate", name).write_text(text)
    (result,) = import_runs(Path("debate"))
    assert not result.problem
    return load_state(find_run("last"))


def seats(state):
    return [each["seat"] for each in state.shown.result.outcome["advisors"]]


@pytest.mark.parametrize(
    "layout",
    [
        *("rounds/r00{n}_{name}.md", "round{n}/{name}.md", "rounds/round-{n}/{name}.md", "r{n}-{name}.md"),
        *("{name}-r{n}.md", "rounds/r{n}_{name}_review.md", "rounds/round{n}_{name}.txt"),
    ],
)
def test_each_layout_gives_the_question_two_seats_and_every_answer(layout):
    names = [
        layout.format(n=n, name=name) for n in (1, 2) for name in ("codex", "gemini", "summary", "input")
    ]
    state = imported({"context.md": CONTEXT, "SYNTHESIS.md": "Tea."}, *names)
    assert (state.question, seats(state), state.status) == ("Tea?", ["codex", "gemini"], "done")
    assert state.steps["r2/gemini"].answer.ended.reply == f"Said in {names[5]}"
    assert state.steps["r1/moderator"].answer.ended.reply == f"Said in {names[2]}"
    remarks = " ".join(state.shown.remarks)
    assert names[3] in remarks and "has no answer" not in remarks


@pytest.mark.parametrize(
    ("listed", "filed", "seated"),
    [
        ("Codex CLI, Sonnet (Agent), Claude/Opus (moderator)", "claude codex sonnet", "codex sonnet claude"),
        ("Sonnet, Opus (moderator), Copilot", "claude sonnet", "sonnet claude Copilot"),
        ("🟡 Gemini (2.5, fast) and 🔴 Codex; Claude (moderator)", "codex gemini", "gemini codex"),
        (
            "codex:gpt-5, codex:o3, deepseek v3",
            "codex_o3 codex_gpt-5 deepseek_v3",
            "codex_gpt-5 codex_o3 deepseek_v3",
        ),
        ("Codex, Gemini", "codex codex_v2 gemini", "codex gemini"),
    ],
)
def test_listed_advisors_are_matched_to_their_files(listed, filed, seated):
    answers = [f"rounds/r001_{name}.md" for name in filed.split()]
    assert (
        seats(imported({"context.md": f"# Debate: Tea?\n**Advisors**: {listed}"}, *answers)) == seated.split()
    )


@pytest.mark.parametrize(
    "pages",
    [
        {"context.md": "# Debate 2: Drinks\n## Question\n\nTea?\n\n## Mode\nQuick."},
        {"prompt.md": "# Debate 010 — Tea?\n"},
        {"synthesis.md": "# Debate 003 Synthesis: Tea?\nYes."},
        {"context.md": "# Tea?\n"},
    ],
)
def test_the_question_is_found_wherever_it_stands(pages):
    assert imported(pages, "rounds/r001_codex.md").question == "Tea?"
