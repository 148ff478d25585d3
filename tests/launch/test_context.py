import os
from pathlib import Path

import pytest

from swarm_tui.context.gathering import read_context
from swarm_tui.domain.errors import Refused
from swarm_tui.launch.plan import load_protocol, plan_run
from swarm_tui.launch.run_options import RunOptions


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def names(*sources):
    return [file.name for file in read_context(sources).files]


def test_a_folder_honours_gitignore_and_names_what_else_it_leaves_out(home):
    write(
        {
            ".git/config": "x",
            ".gitignore": "*.log\nbuild/\n",
            "src/.gitignore": "!keep.log\n",
            "src/a.py": "a",
            "src/keep.log": "k",
            "src/drop.log": "d",
            "src/build/out.js": "o",
            "src/.env": "KEY=1",
            "src/logo.png": b"\x89PNG\0\0\0\rIHDR",
            home / "private.txt": "p",
        }
    )
    Path("src/link.txt").symlink_to(home / "private.txt")
    os.mkfifo("src/pipe")
    gathered = read_context(["src"])
    assert [file.name for file in gathered.files] == ["src/.gitignore", "src/a.py", "src/keep.log"]
    assert [check.text.rpartition(", as ")[2] for check in gathered.checks] == [
        "it may hold secrets: src/.env",
        "it links to another folder: src/link.txt",
        "it is binary, or in an unknown encoding: src/logo.png",
        "it is no plain file: src/pipe",
    ]


def test_several_folders_count_as_their_parent_unless_that_lies_above_the_current_one(home):
    write({"app/src/a.py": "a", "app/tests/b.py": "b", home / "notes/c.md": "c"})
    assert read_context(["app/src", "app/tests"]).folder == str(Path("app").resolve())
    assert read_context(["app/src", str(home / "notes")]).folder == str(Path("app/src").resolve())


def test_a_glob_is_expanded_and_no_file_is_attached_twice():
    write({"a/x.py": "x", "a/b/y.py": "y", "a/z.txt": "z", "[id].tsx": "page"})
    assert names("a/x.py", "a/**/*.py", "[id].tsx") == ["a/x.py", "a/b/y.py", "[id].tsx"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    write({"notes.txt": "Café – “ok”\r\nline two\r\n".encode(encoding)})
    assert read_context(["notes.txt"]).files[0].text == "Café – “ok”\nline two\n"


@pytest.mark.parametrize(
    ("content", "source", "cause"),
    [
        (b"", "d/f", "is empty"),
        (b"\0\1\2\3" * 9, "d/f", "is not text"),
        (b"", "d", "no text"),
        (b"x", "*.rs", "no text"),
    ],
)
def test_context_that_yields_no_text_is_an_error(content, source, cause):
    write({"d/f": content})
    with pytest.raises(Refused, match=cause):
        names(source)


@pytest.mark.slow
def test_the_limits_on_context_are_named():
    write({"big/a": "x" * 5 * 2**20, "big/b": "y" * 4 * 2**20, **{f"many/{n}": "x" for n in range(2001)}})
    with pytest.raises(Refused, match="limit of 8 MiB"):
        names("big")
    with pytest.raises(Refused, match="limit of 2,000 files"):
        names("many")


def test_a_file_that_the_question_names_is_attached_only_from_under_the_current_folder(panel, home):
    write({"src/auth.ts": "code", "test": "script", ".env": "KEY=1", home / "out.txt": "private"})
    question = f"Review `src/auth.ts`, and test it. See .env, ../home/out.txt and {home}/out.txt."
    plan = plan_run(load_protocol("debate"), question, {}, RunOptions())
    assert [file.name for file in plan.setup.context] == ["src/auth.ts"]
    assert any(
        "src/auth.ts" in check.text and "sent to alpha, beta, gamma" in check.text for check in plan.checks
    )


def test_context_that_cannot_fit_a_window_is_refused_with_the_way_out(panel):
    panel.configure("alpha", "beta", beta={"context_window": 4000})
    write({"long.md": "word " * 4000})
    with pytest.raises(Refused, match=r"beta's window of 4,000.*--explore"):
        plan_run(load_protocol("debate"), "q", {}, RunOptions(context=("long.md",)))


def test_a_link_to_a_folder_is_named_as_left_out(home):
    write({"src/a.py": "a", home / "shared/b.py": "b"})
    Path("src/shared").symlink_to(home / "shared")
    assert [check.text for check in read_context(["src"]).checks] == [
        "Left out of the context, as it links to another folder: src/shared"
    ]
