"""Diffs are checked, not believed. Git itself judges the patch that comes out."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm_tui.protocols.swarm.diffs import render
from swarm_tui.protocols.swarm.patching import Change, Request, check
from tests.support.scripted import swarm_tui
from tests.swarm.replies import diff, plan, task

APP = "import os\n\n\ndef get(key):\n    return load(key)\n\n\ndef put(key):\n    return save(key)\n"
CACHE_GET = diff(
    "app.py", " def get(key):", "-    return load(key)", "+    return cached(key)", header="@@ -40,7 +9,1 @@"
)
NEW_FILE = "```diff\n--- /dev/null\n+++ b/docs/new notes.md\n@@ -0,0 +1,9 @@\n+# Notes\n+```\n```"


@pytest.fixture
def repo():
    subprocess.run(["git", "init", "-q"], check=True)
    Path("app.py").write_text(APP)
    return Path.cwd()


def checked(folder, *replies, shown_as="."):
    changes = [Change(id=f"t{number}", reply=reply) for number, reply in enumerate(replies, 1)]
    return check(Request(folder=folder and str(folder), shown_as=shown_as, changes=changes))


def git_apply(patch, folder="."):
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch.encode(), cwd=folder, check=True)


def test_a_run_on_a_repository_exports_one_patch_that_applies_and_touches_nothing_itself(swarm, panel, repo):
    on_top = diff("app.py", "-    return cached(key)", "+    return cached(key, ttl=60)", header="@@ ... @@")
    done = swarm(
        plan(task("t1"), task("t2", "t1"), task("t3"), task("t4", critical=False)),
        {"step": "p3/t1/maker/*[!t]", "say": diff("app.py", "-    return fetch(key)", "+    pass")},
        {"step": "p3/t1/maker-fix/1/*[!t]", "say": CACHE_GET},
        {"step": "p3/t2/maker/*[!t]", "say": on_top},
        {"step": "p3/t3/maker/*[!t]", "say": NEW_FILE},
        {"step": "p3/t4/maker/*", "say": diff("app.py", "-    return load(key)", "+    return None")},
        flags=("--domain", "code", "-c", "."),
    )
    assert [(each["status"], each["fixes"]) for each in done.result["outcome"]["tasks"]] == [
        *(("passed", 1), ("passed", 0), ("passed", 0), ("blocked", 0))
    ]
    assert "it has no line '    return fetch(key)'" in panel.calls(role="maker-fix")[0]["prompt"]
    assert Path("app.py").read_text() == APP
    git_apply(swarm_tui("export", "last", "-f", "patch").stdout)
    assert Path("app.py").read_text() == APP.replace("load(key)", "cached(key, ttl=60)")
    assert Path("docs/new notes.md").read_text() == "# Notes\n```\n"


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (diff("../home/x", "+x"), "outside the folder"),
        (diff("/etc/x", "+x"), "outside the folder"),
        (diff("link/x", "+x"), "through a link"),
        (diff(".git/hooks/pre-commit", "+x"), "not a path that a patch may change"),
        (diff("absent.py", "-x"), "no file absent.py"),
        (diff("app.py/x", "+x"), "both a file and a folder"),
        (diff("app.py", " ", "+x", header="@@"), "several places"),
        (diff("app.py", "+x", header="@@"), "no unchanged lines"),
        (diff("app.py", " import os"), "changes nothing"),
        (diff("app.py", "-import os", "... and so on"), "does not start with a space"),
        (diff("app.py", "-import os", "@@", "-import os"), "overlap"),
        (NEW_FILE.replace("docs/new notes.md", "app.py"), "there already"),
        ("```diff\n-import os\n+import sys\n```", "starts with `--- a/PATH`"),
    ],
)
def test_a_bad_diff_is_refused_with_the_cause_and_leaves_no_trace(repo, home, reply, error):
    Path("link").symlink_to(home)
    result = checked(repo, f"{CACHE_GET}\n{reply}")
    assert error in result.errors["t1"]
    assert result.patch == ""


def test_line_endings_a_missing_last_newline_renames_and_deletions_survive(repo):
    files = {"dos.txt": b"a\r\nb\r\n", "bare.txt": b"a\nb", "old.txt": b"a\n", "gone.sh": b"a\n"}
    for name, content in files.items():
        Path(name).write_bytes(content)
    Path("gone.sh").chmod(0o755)
    renamed = diff("old.txt", "-a", "+b").replace("b/old", "b/new")
    deleted = diff("gone.sh", "-a").replace("b/gone.sh", "/dev/null")
    git_apply(
        checked(repo, diff("dos.txt", " a", "+x"), diff("bare.txt", " b", "+c"), renamed, deleted).patch
    )
    assert {path.name: path.read_bytes() for path in repo.glob("*.[ts]*")} == {
        "dos.txt": b"a\r\nx\r\nb\r\n",
        "bare.txt": b"a\nb\nc\n",
        "new.txt": b"b\n",
    }


@pytest.mark.parametrize("path", ["a.py", "src/a.py"])
def test_a_path_may_count_from_the_folder_or_be_spelt_as_the_context_spelt_it(repo, path):
    Path("src").mkdir()
    Path("src/a.py").write_text("x\n")
    git_apply(checked(repo / "src", diff(path, "-x", "+y"), shown_as="src").patch)
    assert Path("src/a.py").read_text() == "y\n"


def test_without_a_folder_a_diff_is_still_recounted(repo):
    reply = diff(
        "app.py",
        " def get(key):",
        "-    return load(key)",
        "+    return 1",
        "",
        "",
        " def put(key):",
        header="@@ -4,1 +4,9 @@",
    )
    git_apply(checked(None, reply, NEW_FILE).patch)
    assert "return 1" in Path("app.py").read_text()


LINES = st.lists(st.sampled_from(["a", "b", "", "  c", "```", "-d", "+e"]), min_size=1, max_size=25)


@settings(max_examples=60)
@given(LINES, LINES)
def test_any_true_diff_comes_out_as_a_patch_with_the_same_effect(old, new):
    before, after = "\n".join(old) + "\n", "\n".join(new) + "\n"
    with TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (folder / "f").write_text(before)
        if before != after:
            result = checked(folder, f"```diff\n{render('f', before, after)}```")
            assert result.errors == {}
            git_apply(result.patch, folder)
        assert (folder / "f").read_text() == after


def test_a_patch_carries_no_secret_out_of_the_folder(repo):
    token = "ghp_" + "a1" * 18
    Path(".env").write_text("DB=swordfish\n")
    Path("conf.py").write_text(f"token = '{token}'\nhost = 1\nport = 2\n")
    result = checked(repo, diff(".env", "+CACHE=1"), diff("conf.py", "-port = 2", "+port = 3"))
    assert "swordfish" not in result.patch
    assert token not in result.patch
    assert "may hold secrets" in result.errors["t1"]
    git_apply(result.patch)
    assert Path("conf.py").read_text().endswith("port = 3\n")
