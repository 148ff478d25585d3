"""One review after another on the same branch."""

import shutil

import pytest

from swarm_tui.domain.errors import Refused
from swarm_tui.launch.dismissing import dismiss
from swarm_tui.library.export import render
from swarm_tui.library.importing import import_runs
from tests.review.scenes import BROKEN, SOURCE, branch, commit, finding, git, reviewed, write
from tests.support.scripted import swarm_tui

BUG = {"alpha": [finding("division", line=40)]}


@pytest.fixture(autouse=True)
def repository(home):
    branch({"app.py": SOURCE, "caller.py": "import app\n"}, {"app.py": BROKEN, "other.py": "other = 1\n"})


def rebase_on(files):
    git("checkout", "main")
    commit(files)
    git("checkout", "feature")
    git("rebase", "main")


async def test_an_unchanged_change_costs_nothing_through_amends_and_rebases():
    first = await reviewed(BUG)
    git("commit", "--amend", "-m", "reworded")
    rebase_on({"app.py": "top = 1\n" * 5 + SOURCE})
    again = await reviewed()
    assert (again.calls, again.exit, again.findings["f1"]["line"]) == ([], 4, 45)
    assert again.findings["f1"]["fingerprint"] == first.findings["f1"]["fingerprint"]
    assert "Nothing has changed since review" in again.report


async def test_only_the_changed_file_is_read_and_new_findings_get_new_ids():
    await reviewed(BUG)
    write({"other.py": "other = 2\n"})
    again = await reviewed({"beta": [finding("two", "low", "other.py", 1)]})
    assert not any("line_39" in call["prompt"] for call in again.calls if call["role"] == "finder")
    assert {id: each["new"] for id, each in again.findings.items()} == {"f1": False, "f2": True}


@pytest.mark.parametrize("fix", [BROKEN.replace("1 / 0", "1 / 2"), SOURCE])
@pytest.mark.parametrize(
    ("said", "status"),
    [
        ({"alpha": "fixed", "beta": "fixed"}, "fixed"),
        ({"beta": "fixed"}, "confirmed"),
        ({"beta": "refute"}, "confirmed"),
        ({}, "confirmed"),
        ("refute", "refuted"),
    ],
)
async def test_it_takes_two_families_to_close_a_finding(fix, said, status):
    await reviewed(BUG)
    write({"app.py": fix})
    again = await reviewed(said=said)
    assert (again.statuses, again.exit) == ({"f1": status}, 4 * (status == "confirmed"))
    assert again.findings["f1"]["line"] == 40
    third = await reviewed()
    assert (third.calls, third.statuses) == ([], again.statuses)


async def test_a_finding_in_an_untouched_caller_is_judged_again_after_any_change():
    await reviewed({"alpha": [finding("breaks", file="caller.py", line=1)]})
    write({"other.py": "other = 2\n"})
    assert (await reviewed(said="fixed")).statuses == {"f1": "fixed"}


async def test_a_fix_in_the_callers_file_is_checked():
    await reviewed(BUG)
    write({"caller.py": "import app\nguard()\n"})
    again = await reviewed(said="fixed")
    assert again.statuses == {"f1": "fixed"}
    assert "+guard()" in again.prompt("r2/beta") and "1 / 0" in again.prompt("r2/beta")


async def test_nothing_is_fixed_where_nothing_has_changed():
    await reviewed(BUG, "unsure")
    again = await reviewed(said="fixed")
    assert (again.statuses, again.exit) == ({"f1": "unsure"}, 1) and again.calls


@pytest.mark.parametrize("verdict", ["refute", "fixed", "unsure"])
async def test_one_of_two_families_cannot_take_a_confirmation_away_nor_can_they_in_turn(verdict):
    await reviewed(BUG, nodes=("alpha", "beta"))
    for node in ("beta", "alpha"):
        write({"other.py": f"other = {node}\n"})
        assert (await reviewed(said={node: verdict}, nodes=("alpha", "beta"))).exit == 4


async def test_a_defect_that_moved_is_not_hidden_as_a_duplicate_of_the_fixed_one():
    await reviewed(BUG)
    write({"app.py": SOURCE, "other.py": "other = 1 / 0\n"})
    said = {node: {"f1": "fixed", "f2": "duplicate f1"} for node in ("beta", "gamma")}
    again = await reviewed({"alpha": [finding("moved", file="other.py", line=1)]}, said, again="confirm")
    assert (again.statuses, again.exit) == ({"f2": "confirmed", "f1": "fixed"}, 4)


async def test_a_finding_follows_a_renamed_file():
    await reviewed(BUG)
    git("mv", "app.py", "core.py")
    found = (await reviewed(said={})).findings["f1"]
    assert (found["file"], found["line"], found["status"]) == ("core.py", 40, "confirmed")


async def test_a_finding_is_let_go_once_its_code_is_merged():
    await reviewed(BUG)
    git("branch", "-f", "main")
    write({"next.py": "1\n"})
    again = await reviewed()
    assert (again.statuses, again.exit) == ({}, 0) and "in the base now: f1" in again.report


@pytest.mark.parametrize("how", [{}, {"fresh": True}, {"focus": "locks"}, {"nodes": ("alpha", "beta")}])
async def test_a_dismissal_holds_but_hides_no_other_defect_on_its_line(how):
    dismiss((await reviewed(BUG)).folder, "f1", "It is meant to fail.")
    write({"app.py": "top = 1\n" + BROKEN})
    found = [finding("Division.", line=41), finding("reworded", line=41), finding("another", line=41)]
    said = {"beta": {"f3": "duplicate f1", "f4": "confirm"}, "gamma": {"f4": "duplicate f1"}}
    again = await reviewed({"alpha": found}, said, **how)
    assert (again.statuses, again.exit) == ({"f4": "confirmed", "f1": "dismissed"}, 4)
    assert "It is meant to fail." in again.prompt("r1/alpha")


async def test_the_latest_word_on_a_finding_counts_in_whichever_run_it_was_said():
    first, second = await reviewed(BUG), await reviewed()
    dismiss(first.folder, "f1", "")
    assert (await reviewed()).exit == 0
    dismiss(second.folder, "f1", "")
    dismiss(second.folder, "f1", None)
    assert (await reviewed()).exit == 4


async def test_dismissing_the_failing_finding_does_not_pass_an_unjudged_one():
    found = {"alpha": [finding("one"), finding("two")]}
    state = dismiss((await reviewed(found, {"beta": {"f1": "confirm"}})).folder, "f1", "")
    assert state.shown.result.exit_status == 1
    again = await reviewed(said="refute")
    assert (again.statuses, again.exit) == ({"f2": "refuted", "f1": "dismissed"}, 0)


@pytest.mark.parametrize("what", ["branch", "rules", "incomplete", "deleted", "damaged", "headless"])
async def test_everything_is_read_again_unless_a_complete_review_of_the_same_kind_is_there(what):
    first = await reviewed(BUG, "nonsense" if what == "incomplete" else "confirm")
    journal = first.folder / "journal.jsonl"
    match what:
        case "branch":
            git("checkout", "-b", "another")
        case "rules":
            rebase_on({"REVIEW.md": "No division."})
        case "deleted":
            shutil.rmtree(first.folder)
        case "damaged":
            journal.write_text(journal.read_text().replace('"call_ended"', '"?"', 1))
        case "headless":
            journal.write_text("junk\n")
    again = await reviewed()
    assert (len(again.calls), again.statuses) == (3, {})
    assert any(check.text.startswith("Everything is read") for check in again.state.start.checks)
    assert ("is damaged" in again.report) == (what in ("damaged", "headless"))


async def test_an_imported_run_feeds_neither_memory_nor_dismissals(tmp_path):
    first = await reviewed(BUG)
    (tmp_path / "run.json").write_bytes(render(dismiss(first.folder, "f1", ""), "json"))
    shutil.rmtree(first.folder)
    (imported,) = import_runs(tmp_path / "run.json")
    assert (await reviewed(BUG)).statuses == {"f1": "confirmed"}
    with pytest.raises(Refused, match="was imported"):
        dismiss(first.folder.with_name(imported.id), "f1", None)


async def test_the_dismiss_command_changes_the_saved_result_and_takes_it_back():
    folder = (await reviewed(BUG)).folder
    assert "it has f1" in swarm_tui("dismiss", "last", "f9").refusal
    assert "not dismissed" in swarm_tui("dismiss", "last", "f1", "--undo").refusal
    assert "OK to merge" in swarm_tui("dismiss", "last", "F1", "by", "design").stderr
    assert "Your reason: by design" in (folder / "report.md").read_text()
    assert swarm_tui("resume", "last").status == 0
    assert "Do not merge" in swarm_tui("dismiss", "--undo", "last", "f1").stderr
    assert swarm_tui("resume", "last").status == 4
