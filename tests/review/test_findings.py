"""Where a finding lands, and the status that the verdicts give it."""

from pathlib import Path

import pytest

from swarm_tui.kit import Draft
from swarm_tui.protocols.review.replies import draft_of_findings
from tests.review.scenes import BROKEN, SOURCE, branch, finding, reviewed, write

APP = "src/pkg/app.py"


@pytest.fixture(autouse=True)
def repository(home):
    base = {APP: SOURCE, "gone.py": "guard()\n", "old.py": SOURCE.upper(), "cut.py": "a\nb\nc\n"}
    others = {"lib/far.py": "far = 1\n", "one/twin.py": "1\n", "two/twin.py": "2\n"}
    change = {APP: BROKEN, "gone.py": None, "old.py": None, "new.py": SOURCE.upper() + "x\n", "cut.py": "a\n"}
    branch(base | others, change)


async def test_a_finding_is_kept_however_its_place_is_written():
    places = [
        (("app.py", 40), (APP, 40, "line")),
        (("`pkg\\App.py`", "L40"), (APP, 40, "line")),
        ((f"b/{APP}:40", None), (APP, 40, "line")),
        ((str(Path(APP).resolve()), 2), (APP, 2, "line")),
        ((APP, 999), (APP, 40, "file")),
        ((APP, None), (APP, 40, "file")),
        ((APP, -40), (APP, 40, "removed")),
        (("a/gone.py", 1), ("gone.py", 1, "removed")),
        (("gone.py", 0), ("gone.py", 1, "file")),
        (("cut.py", 3), ("cut.py", 3, "removed")),
        (("old.py", 81), ("new.py", 81, "line")),
        (("far.py", 1), ("lib/far.py", 1, "line")),
    ]
    found = [finding(f"t{n}", file=file, line=line) for n, ((file, line), _) in enumerate(places)]
    done = await reviewed({"alpha": found})
    landed = [(each["file"], each["line"], each["anchor"]) for each in done.findings.values()]
    assert (landed, done.exit) == ([wanted for _, wanted in places], 4)


async def test_the_same_finding_from_two_families_is_one_and_needs_no_checker():
    same = [finding("The guard is gone", file="gone.py", line=1)]
    done = await reviewed({"alpha": same, "beta": same}, said={})
    assert (done.statuses, done.exit) == ({"f1": "confirmed"}, 4)
    assert done.headline == "Do not merge: 1 confirmed, 0 unsure, 0 refuted."


@pytest.mark.parametrize(("severity", "exit"), [("medium", 0), ("high", 1)])
@pytest.mark.parametrize("file", ["nowhere.py", "twin.py", None])
async def test_a_finding_without_a_file_is_listed_and_a_grave_one_is_a_gap(severity, exit, file):
    done = await reviewed({"alpha": [finding("Lost data", severity, file)]})
    assert (done.exit, done.outcome["complete"]) == (exit, not exit)
    assert done.outcome["unplaced"][0]["title"] == "Lost data" and "Lost data" in done.report
    assert "OK" not in done.headline


@pytest.mark.parametrize(
    ("beta", "gamma", "status", "severity", "exit"),
    [
        ("confirm", "refute", "confirmed", "high", 4),
        ("refute", "refute", "refuted", "high", 0),
        ("refute", {}, "refuted", "high", 0),
        ("refute", "unsure", "unsure", "high", 0),
        ("fixed", "fixed", "unsure", "high", 1),
        ("unsure", "unsure", "unsure", "high", 1),
        ("confirm low", "confirm medium", "confirmed", "medium", 0),
        ("confirm low", "confirm", "confirmed", "high", 4),
    ],
)
async def test_verdicts_give_the_status_and_the_severity(beta, gamma, status, severity, exit):
    done = await reviewed({"alpha": [finding("bug")]}, {"beta": beta, "gamma": gamma})
    assert (done.findings["f1"]["status"], done.findings["f1"]["severity"], done.exit) == (
        status,
        severity,
        exit,
    )


TWICE = {"alpha": [finding("one")], "beta": [finding("in other words")]}


async def test_finders_withdraw_by_refuting_each_others_copy():
    said = {"alpha": "refute", "beta": "refute", "gamma": {"f1": "refute", "f2": "duplicate f1"}}
    done = await reviewed(TWICE, said)
    assert (done.statuses, done.exit, done.findings["f1"]["backers"]) == ({"f1": "refuted"}, 0, [])


async def test_a_finding_that_its_family_takes_back_and_a_checker_confirms_stays_open():
    said, keys = {"beta": "refute", "gamma": "confirm"}, {"beta": {"family": "anthropic"}}
    done = await reviewed({"alpha": [finding("one")]}, said, keys=keys)
    assert (done.statuses, done.outcome["would_fail"]) == ({"f1": "unsure"}, ["f1"])


@pytest.mark.parametrize(
    ("line", "gamma", "statuses"),
    [
        (20, {"f1": "refute"}, {"f1": "refuted"}),
        (40, {"f1": "refute"}, {"f2": "confirmed", "f1": "refuted"}),
        (20, {"f1": "refute", "f2": "confirm"}, {"f2": "confirmed", "f1": "refuted"}),
    ],
)
async def test_a_duplicate_is_not_believed_of_findings_that_lie_or_were_judged_apart(line, gamma, statuses):
    found = TWICE | {"beta": [finding("another", line=line)]}
    said = {"alpha": "confirm", "beta": {"f1": "refute", "f2": "duplicate f1"}, "gamma": gamma}
    assert (await reviewed(found, said)).statuses == statuses


@pytest.mark.parametrize(
    ("again", "status", "exit"),
    [
        ("confirm", "confirmed", 4),
        ("refute", "refuted", 0),
        ({"beta": "refute", "gamma": "unsure"}, "unsure", 0),
        ("unsure", "unsure", 1),
    ],
)
async def test_an_undecided_finding_gets_a_second_look_of_its_own(again, status, exit):
    done = await reviewed({"alpha": [finding("grave"), finding("trifle", "low")]}, "unsure", again=again)
    steps = [call["step"] for call in done.calls if "/again" in call["step"]]
    assert sorted(steps) == ["r2/beta/again/f1", "r2/gamma/again/f1"] and "trifle" not in done.prompt(
        steps[0]
    )
    assert (done.statuses["f1"], done.exit, done.outcome["undecided"]) == (status, exit, ["f1"] * (exit == 1))


@pytest.mark.parametrize(("fail_on", "exit"), [(None, 0), ("high", 1)])
async def test_an_undecided_review_says_so_and_fails_only_a_gate(fail_on, exit):
    done = await reviewed({"alpha": [finding("grave")]}, "unsure", fail_on=fail_on)
    assert done.exit == exit and done.headline.startswith("Do not merge yet, the review is undecided")


async def test_duplicates_are_merged_across_parts():
    write({f"{name}.py": "".join(f"{name}{n} = 0\n" for n in range(250)) for name in ("aa", "zz")})

    def where(name):
        return lambda prompt: [finding(f"in {name}", file=f"{name}.py", line=1)] * (f"+{name}0 " in prompt)

    found, said = {"alpha": where("aa"), "beta": where("zz")}, {"alpha": {"f2": "duplicate f1"}}
    done = await reviewed(found, said, keys={"beta": {"context_window": 4000}})
    asked = next(call["prompt"] for call in done.calls if call["step"].startswith("r2/alpha"))
    assert "aa.py:1 in aa" in asked and "+aa0 " not in asked
    assert (done.statuses, done.findings["f1"]["duplicates"]) == ({"f1": "confirmed"}, ["f2"])


async def test_a_checker_that_is_down_is_named_once():
    found = {"alpha": [finding("one"), finding("two")], "beta": [finding("three")]}
    done = await reviewed(found, {"alpha": "confirm", "beta": "confirm", "gamma": "nonsense"})
    assert done.remarks == ["gamma gave no answer in the check."]


async def test_paths_and_code_in_the_report_need_no_unescaping():
    write({"__init__.py": "ok = age<limit\n"})
    done = await reviewed({"alpha": [finding("a[0] and *args, in `age<limit`", file="__init__.py", line=1)]})
    assert "`__init__.py:1`" in done.report and "`a[0]`" in done.report and "\\" not in done.report


def test_no_seat_shows_no_findings_before_it_has_answered():
    assert [draft_of_findings(Draft.Json(so_far)).text for so_far in ({}, {"findings": []})] == ["", ""]


async def test_nothing_to_read_passes_only_with_allow_empty_and_says_what_was_not_read():
    write({"uv.lock": "1\n"})
    done = await reviewed(base="HEAD", allow_empty=True)
    assert (done.exit, done.calls, done.headline) == (0, [], "Nothing to review; 1 file not read.")
    assert done.outcome["not_read"] == [{"file": "uv.lock", "why": "a lock file"}]
