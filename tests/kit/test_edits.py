"""Edits as models type them. Git itself judges the patch that comes out."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm_tui.kit import Change
from swarm_tui.kit.edits import EditRequest, applied
from swarm_tui.text.edits.patches import Version, diffstat, render
from swarm_tui.text.edits.reading import read_edits, with_edits_fenced
from tests.swarm.replies import diff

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
    return applied(EditRequest(folder=folder and str(folder), shown_as=shown_as, changes=changes))


def git_apply(patch, folder="."):
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch.encode(), cwd=folder, check=True)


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
        ("@@ -1 +1 @@\n-import os\n+import sys", "starts with `--- a/PATH`"),
        ("--- a/app.py\n+++ b/app.py\n@@\n-import os\ndef put(key):\n-    return save(key)", "is in no hunk"),
        ("*** Begin Patch\n*** Update File: app.py\n-import os\nimport sys\n*** End Patch", "is in no hunk"),
        ("*** Begin Patch\n*** Rename File: app.py\n*** End Patch", "no known format"),
        ("*** Begin Patch\n*** Delete File: absent.py\n*** End Patch", "no file absent.py"),
        ("*** a/app.py\n--- b/app.py\n***************\n! import os", "no known format"),
        ("<<<<<<< SEARCH\nimport os\n=======\n>>>>>>> REPLACE", "names no file"),
        (
            "app.py\n<<<<<<< SEARCH\nos\n=======\n>>>>>>> REPLACE\nb.py is next\n<<<<<<< SEARCH",
            "names no file",
        ),
        ("app.py\n<<<<<<< SEARCH\nimport os\n=======\nimport sys", "does not end with"),
        ("app.py\n<<<<<<< SEARCH\nimport os\n=======\na\n=======\n>>>>>>> REPLACE", "exactly one line"),
        ("app.py\n<<<<<<< SEARCH\n=======\nimport sys\n>>>>>>> REPLACE", "no unchanged lines"),
        ("app.py\n<<<<<<< SEARCH\n(key)\n=======\n(name)\n>>>>>>> REPLACE", "does not apply"),
        (
            "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@\n+/etc",
            "only make plain files",
        ),
        ("diff --git a/x.png b/x.png\nBinary files a/x.png and b/x.png differ", "binary"),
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
            result = checked(folder, f"```diff\n{render(Version('f', before), Version('f', after))}```")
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


HUNK = " def get(key):\n-    return load(key)\n+    return cached(key)"
UNIFIED = f"--- a/app.py\n+++ b/app.py\n@@ -4,2 +4,2 @@\n{HUNK}"
ENVELOPE = f"*** Begin Patch\n*** Update File: app.py\n@@\n{HUNK}\n*** End Patch"
BLOCK = "<<<<<<< SEARCH\n    return load(key)\n=======\n    return cached(key)\n>>>>>>> REPLACE"


@pytest.mark.parametrize(
    "edit",
    [
        *(f"```{language}\n{UNIFIED}\n```" for language in ("", "diff", "patch", "python", "text", "udiff")),
        f"~~~\n{UNIFIED}\n~~~",
        f"````markdown\n```diff\n{UNIFIED}\n```\n````",
        UNIFIED,
        f"{UNIFIED}\n\n- It now caches.\n- Nothing else changes.",
        f"{UNIFIED}\n\n---\n\n**Notes**",
        f"<patch>\n{UNIFIED}\n</patch>",
        f"```sh\ngit apply <<'EOF'\n{UNIFIED}\nEOF\n```",
        f"diff --git a/app.py b/app.py\nindex 1a2b..3c4d 100644\n{UNIFIED}",
        f"--- app.py\t2026-01-01\n+++ app.py\t2026-01-02\n@@ ... @@\n{HUNK}",
        f"--- a/app.py\n+++ b/app.py\n{HUNK}",
        f"**app.py**\n```diff\n@@\n{HUNK}\n```",
        "1. Change it:\n" + indent(f"```diff\n{UNIFIED}\n```", "   "),
        f"```diff\n{UNIFIED}\n```".replace("\n", "\r\n"),
        f"```diff\n{UNIFIED}\n```\nOnce more:\n```diff\n{UNIFIED}\n```",
        ENVELOPE,
        f"```diff\n{ENVELOPE}\n```",
        f"```sh\napply_patch <<'EOF'\n{ENVELOPE}\nEOF\n```",
        ENVELOPE.replace("@@\n", ""),
        ENVELOPE.replace("@@\n def", "@@ def"),
        f"app.py\n```python\n{BLOCK}\n```",
        f"```python\napp.py\n{BLOCK}\n```",
        f"```python:app.py\n{BLOCK}\n```",
        *(
            f"{name}\n\n{BLOCK}"
            for name in ("### app.py", "Now in app.py:", "**File:** `app.py`", "In `app.py`, change this:")
        ),
        "app.py\n" + BLOCK.replace("<", "-").replace(">", "+"),
        "app.py\n" + BLOCK.replace("    return ", ""),
    ],
)
def test_every_way_of_typing_an_edit_gives_the_same_patch(repo, edit):
    result = checked(repo, f"Here it is.\n\n{edit}\n\nThat is all.")
    assert (result.errors, result.patch) == ({}, checked(repo, CACHE_GET).patch)
    assert diffstat(result.patch) == "1 file changed, +1 -1"


@pytest.mark.parametrize(
    "prose", ["Title\n=======\n\n- a\n+ b\n\n---\n***", "```python\nx = a @ b\n```", "> --- a/x\n> +++ b/x"]
)
def test_prose_and_plain_code_hold_no_edit(prose):
    assert read_edits(prose) == []


def after(repo, text, *lines):
    Path("f.py").write_text(text)
    result = checked(repo, "\n".join(["--- a/f.py", "+++ b/f.py", *lines]))
    if result.errors:
        return result.errors["t1"]
    git_apply(result.patch)
    return Path("f.py").read_text()


BODY, NEW_BODY = "    y = x\n    return y\n", "    y = x\n    return -y\n"
TWINS = f"def first(x):\n{BODY}\n\ndef second(x):\n{BODY}"
NEGATE = ("     y = x", "-    return y", "+    return -y")


@pytest.mark.parametrize(
    "header",
    ["@@ -2,2 +2,2 @@ def second(x):", "@@ -3,2 +3,2 @@ def second(x):", "@@ def second", "@@ -7,2 +7,2 @@"],
)
def test_a_heading_beats_a_line_number_among_equal_bodies(repo, header):
    assert after(repo, TWINS, header, *NEGATE) == f"def first(x):\n{BODY}\n\ndef second(x):\n{NEW_BODY}"


def test_headings_nest(repo):
    classes = [f"class {name}:\n{indent(TWINS, '  ')}" for name in "AB"]
    text = after(
        repo, "".join(classes), "@@ class B:", "@@   def first(x):", "-      return y", "+      pass"
    )
    assert text == classes[0] + classes[1].replace("return y", "pass", 1)


def test_hunks_with_the_same_lines_are_placed_by_their_order(repo):
    text = after(repo, TWINS, "@@", *NEGATE, "@@", "     y = x", "-    return y", "+    return 0")
    assert text == TWINS.replace("return y", "return -y", 1).replace("return y", "return 0")


@pytest.mark.parametrize(
    "lines",
    [
        ("@@", *NEGATE),
        ("@@ -4,2 +4,2 @@", *NEGATE),
        ("@@ -90 +90 @@", *NEGATE),
        ("@@", *NEGATE, "@@", *NEGATE),
    ],
)
def test_an_ambiguous_hunk_is_not_guessed_at(repo, lines):
    error = after(repo, f"{TWINS}\n\ndef third(x):\n{BODY}", *lines)
    assert "hunk 1 of f.py fits in several places, at lines 2, 7, 12" in error


def test_the_error_names_the_hunk_and_shows_the_file_there_without_its_secrets(repo):
    text = f'{APP}\n\ndef connect():\n    PASSWORD = "hunter2-x9Qz"\n    return open_db(PASSWORD)\n'
    error = after(repo, text, "@@", "-import os", "@@", " def connect():", "-    return open_database()")
    assert "hunk 2 of f.py" in error and "  14 |     return open_db(PASSWORD)" in error
    assert "hunter2" not in error


def test_git_headers_without_hunks_are_kept_beside_another_diff(repo):
    for name in ("old.txt", "gone.txt", "run.sh", "source.txt"):
        Path(name).write_text(f"{name}\n")
    headers = [
        "diff --git a/old.txt b/new é.txt\nsimilarity index 100%\nrename from old.txt\nrename to new é.txt",
        UNIFIED,
        "diff --git a/gone.txt b/gone.txt\ndeleted file mode 100644",
        "diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755",
        "diff --git a/source.txt b/copy.txt\ncopy from source.txt\ncopy to copy.txt",
        'diff --git "a/\\303\\251.py" "b/\\303\\251.py"\nnew file mode 100644\nindex 0000000..e69de29',
    ]
    patch = checked(repo, "\n".join(["```diff", *headers, "```"])).patch
    git_apply(patch)
    assert "rename from old.txt" in patch and os.access("run.sh", os.X_OK)
    assert {path.name: path.read_text() for path in repo.glob("*.*") if path.is_file()} == {
        "app.py": APP.replace("load", "cached"),
        "new é.txt": "old.txt\n",
        "run.sh": "run.sh\n",
        "source.txt": "source.txt\n",
        "copy.txt": "source.txt\n",
        "é.py": "",
    }


def test_an_envelope_adds_moves_deletes_and_appends(repo):
    Path("gone.txt").write_text("x\n")
    sections = [
        "*** Add File: docs/a.md\n+# A\n+```",
        "*** Delete File: gone.txt",
        f"*** Update File: app.py\n*** Move to: pkg/app.py\n@@\n{HUNK}\n@@\n+END = 1\n*** End of File",
    ]
    git_apply(checked(repo, "\n".join(["*** Begin Patch", *sections, "*** End Patch"])).patch)
    assert Path("pkg/app.py").read_text() == APP.replace("load", "cached") + "END = 1\n"
    assert Path("docs/a.md").read_text() == "# A\n```\n"
    assert not Path("gone.txt").exists() and not Path("app.py").exists()


def test_search_blocks_build_on_one_another_and_make_files(repo):
    second = BLOCK.replace("cached", "twice").replace("load", "cached")
    new = "README.md\n```\n<<<<<<< SEARCH\n=======\nTitle\n=====\n```\nx\n```\n>>>>>>> REPLACE\n```"
    git_apply(checked(repo, f"app.py\n```\n{BLOCK}\n```\nAnd then:\n```\n{second}\n```\n{new}").patch)
    assert Path("app.py").read_text() == APP.replace("load", "twice")
    assert Path("README.md").read_text() == "Title\n=====\n```\nx\n```\n"


def test_a_byte_order_mark_stays_at_the_start(repo):
    assert after(repo, "\ufeffa\nb\n", "@@", "-a", "+c", " b") == "\ufeffc\nb\n"


def test_a_change_is_shown_without_those_before_it_and_without_secrets(repo):
    Path("conf.py").write_text('PASSWORD = "hunter2-x9Qz"\nport = 2\n')
    last = checked(repo, CACHE_GET, diff("conf.py", "-port = 2", "+port = 3")).last
    assert "+port = 3" in last and "cached" not in last and "hunter2" not in last


def test_for_showing_an_edit_gets_a_fence_unless_it_has_one():
    assert with_edits_fenced(f"So:\n{UNIFIED}\n\nDone.") == f"So:\n```diff\n{UNIFIED}\n```\nDone."
    assert with_edits_fenced(CACHE_GET) == CACHE_GET
