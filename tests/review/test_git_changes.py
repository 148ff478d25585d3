"""The diff that a review or --diff reads, from repositories in awkward states."""

import os
import subprocess
from pathlib import Path

import pytest

from swarm_tui.context.git_changes import read_changes
from swarm_tui.domain.errors import Refused
from swarm_tui.protocols.review.preflight import numbered

LINES = "".join(f"line {number}\n" for number in range(20))


def git(*arguments):
    subprocess.run(
        ["git", "-c", "user.name=t", "-c", "user.email=t@t", *arguments], check=True, capture_output=True
    )


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, newline="")


def commit(files):
    write(files)
    git("add", ".")
    git("commit", "-m", "change")


@pytest.fixture(autouse=True)
def repository(home):
    git("init", "-b", "main")


def test_before_the_first_commit_every_file_is_new():
    write({"staged.py": "1\n"})
    git("add", ".")
    write({"loose.py": "2\n"})
    assert list(read_changes().diffs) == ["loose.py", "staged.py"]


def test_renames_deletions_and_binaries_are_told_apart_from_a_subfolder(monkeypatch):
    commit({"old.py": LINES, "gone.py": "gone\n", "sub/kept.py": "kept\n"})
    git("mv", "old.py", "sub/new.py")
    git("rm", "gone.py")
    git("init", "nested")
    write({"logo.png": "\0\1", "nested/own.py": "own\n"})
    monkeypatch.chdir("sub")
    changes = read_changes()
    assert (list(changes.diffs), changes.left_out) == (["gone.py", "sub/new.py"], ("logo.png", "nested/"))
    assert "rename from old.py" in changes.diffs["sub/new.py"] and "-gone" in changes.diffs["gone.py"]


def test_a_secret_comes_along_neither_under_a_file_that_became_a_folder_nor_with_a_rename():
    commit({"config": "old\n", ".env": f"{LINES}KEY=swordfish\n"})
    git("rm", "config", ".env")
    write({"config/.env": "KEY=swordfish\n", "config/app.py": "new\n", "defaults.txt": LINES})
    git("add", ".")
    diffs = read_changes().diffs
    assert list(diffs) == ["config", "config/app.py"]
    assert "swordfish" not in "".join(diffs.values()) and "+new" not in diffs["config"]


def test_files_with_odd_names_are_each_read_once():
    names = ["a b", "a  b", "a\nb", "a\tb", "*", ":(top)a", "-x"]
    commit(dict.fromkeys(names, ""))
    write({name: f"text {number}\n" for number, name in enumerate(names)})
    diffs = read_changes().diffs
    assert [diff.count("+text") for diff in diffs.values()] == [1] * len(names)
    assert all(map(str.isprintable, diffs))


def test_lines_are_numbered_as_git_counts_them():
    write({"odd.txt": "one\rstill one\r\ntwo\n"})
    assert numbered(read_changes().diffs["odd.txt"])[-2:] == ["    1 +one still one", "    2 +two"]


def test_a_file_that_was_only_touched_is_no_change_and_the_index_is_not_written():
    commit({"same.py": "same\n", "same.png": "\0\1"})
    for name in ("same.py", "same.png"):
        os.utime(name, (1e9, 1e9))
    index = Path(".git/index").read_bytes()
    with pytest.raises(Refused, match="is empty; change"):
        read_changes()
    assert Path(".git/index").read_bytes() == index


def test_a_missing_base_is_named_with_its_cure(monkeypatch, tmp_path):
    commit({"a.py": "1\n"})
    git("branch", "-m", "develop")
    commit({"a.py": "2\n"})
    with pytest.raises(Refused, match="no main or master branch; name the ref"):
        read_changes()
    with pytest.raises(Refused, match="knows no ref"):
        read_changes("main\0")
    git("clone", "--depth", "1", Path.cwd().as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    git("remote", "remove", "origin")
    with pytest.raises(Refused, match="shallow clone; fetch"):
        read_changes()
