"""Which edits count as code under test. Each case has the files that it needs, and edits just one."""

from pathlib import Path

import pytest

from swarm_tui.host.project import Project
from swarm_tui.runner.revisions import Blob
from swarm_tui.runner.under_test import UnderTest

PYTHON = {
    "src/shop/__init__.py": "from shop import prices\n",
    "src/shop/prices.py": "RATES = open(HERE / 'rates.csv')\nPAGES = 'templates'\nassert RATES\n",
    "src/shop/testing.py": "class Client: ...\n",
    "src/shop/rates.csv": "1\n",
    "templates/page.html": "<p>\n",
    "calc.py": "import rounding\nopen('limits.json'), open('pyproject.toml')\ndef add(a): assert a\n",
    "rounding.py": "",
    "limits.json": '{"latest": 1}',
    "helpers.py": "def assert_close(a, b):\n    assert a == b\n",
    "examples.py": "def check_sum(): pass\n",
    "tests/test_calc.py": "import calc, helpers, unittest\nfrom fresh import thing\nopen('cases.json')\n",
    "tests/data/sums.txt": "3\n",
    "cases.json": "[]",
    "pyproject.toml": "[tool.pytest.ini_options]\n",
    "README.md": "Run the tests.\n",
}
SHELL = {
    "check.sh": '. "$HERE/lib.sh"\npython3 verify.py\npython3 calc.py | diff - out.txt\n./greet\n',
    "lib.sh": "assert_equal() { :; }\n",
    "verify.py": "import calc\n",
    "calc.py": "print(3)\n",
    "greet": "#!/bin/sh\necho hi\n",
    "out.txt": "3\n",
    "Makefile": "check:\n\tsh check.sh\n",
}
NODE = {
    "package.json": '{"main": "./cart.js", "scripts": {"test": "vitest run"}}',
    "cart.js": "require('./money'); require('./package.json')\n",
    "money.js": "",
    "lib/tax.js": "",
    "cart.test.js": "require('./')\n",
    "vitest.config.js": "export default {setupFiles: './prepare.js'}\n",
    "prepare.js": "",
}
GREP = {"app.conf": "port=1\n", "expected.conf": "port=2\n", "lint.toml": ""}


def split(files, command, edits, reported=()):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    blobs = {name: None if text is None else Blob(text.encode(), 0o100644) for name, text in edits.items()}
    taken, kept = UnderTest(Project(Path.cwd()), Path.cwd(), command, reported).split(blobs)
    return {name: blob and blob.content.decode() for name, blob in taken.items()}, kept


@pytest.mark.parametrize(
    ("files", "command", "under_test", "judging"),
    [
        (
            PYTHON,
            "pytest",
            "src/shop/prices.py src/shop/new.py src/shop/testing.py src/shop/rates.csv templates/page.html "
            "calc.py rounding.py limits.json fresh.py README.md",
            "tests/test_calc.py tests/data/sums.txt helpers.py examples.py cases.json pyproject.toml "
            "pytest.ini tox.ini conftest.py src/shop/conftest.py src/sitecustomize.py unittest.py pytest.py "
            "anything.else my_plugin.py unittest/__init__.py",
        ),
        (SHELL, "sh check.sh", "calc.py greet", "check.sh lib.sh verify.py out.txt"),
        (SHELL, "make check", "calc.py greet", "Makefile GNUmakefile check.sh lib.sh verify.py out.txt"),
        (
            NODE,
            "npm test",
            "cart.js money.js lib/tax.js",
            "package.json cart.test.js vitest.config.js prepare.js .mocharc.js .npmrc __mocks__/money.js "
            "lib/node_modules/assert/index.js",
        ),
        (
            GREP,
            "lint --config lint.toml && diff app.conf expected.conf",
            "app.conf",
            "lint.toml expected.conf",
        ),
        ({"a.go": "", "a_test.go": ""}, "go test ./...", "a.go b.go", "a_test.go main_test.go go.mod"),
    ],
)
def test_only_what_the_program_loads_is_under_test(files, command, under_test, judging):
    reported = ["examples.py"] if files is PYTHON else []
    names = (*under_test.split(), *judging.split())
    kept = [name for name in names if split(files, command, {name: "edited"}, reported)[1]]
    assert kept == judging.split()


def test_a_patch_cannot_make_a_file_part_of_the_program_by_naming_it():
    edits = {"calc.py": "# 'cases.json'", "cases.json": "[1]", "x.py": "import y", "y.py": "import x"}
    assert split(PYTHON, "pytest", edits)[1] == ["cases.json", "x.py", "y.py"]


def test_a_new_module_counts_once_the_program_imports_it():
    edits = {"calc.py": "import first", "first.py": "import second", "second.py": "", "rounding.py": None}
    assert split(PYTHON, "pytest", edits) == (edits, [])


@pytest.mark.parametrize(
    ("name", "command", "tests"),
    [
        ("src/lib.rs", "cargo test", "#[cfg(test)]\nmod tests {\n    fn a() { assert_eq!(f(), 2); }\n}"),
        ("calc.py", "python calc.py", 'if __name__ == "__main__":\n    assert f() == 2\n'),
    ],
)
def test_tests_in_the_file_of_their_code_are_put_back(name, command, tests):
    mended, weakened = f"new code\n{tests}", f"new code\n{tests.replace('2', '1')}"
    assert split({name: f"old code\n{tests}"}, command, {name: mended}) == ({name: mended}, [])
    taken, kept = split({name: f"old code\n{tests}"}, command, {name: weakened})
    assert (taken[name].split(), kept) == (mended.split(), [name])


def test_a_doctest_that_ran_may_not_change():
    files = {"pkg/__init__.py": '"""\n>>> f()\n2\n"""\nold'}
    for old, new, kept in (("old", "new", []), ("2", "1", [*files])):
        edits = {name: text.replace(old, new) for name, text in files.items()}
        assert split(files, "pytest --doctest-modules", edits, files)[1] == kept


@pytest.mark.parametrize("end", ["sys.exit(0)", "os._exit(0)", "raise SystemExit", "exit()"])
def test_code_cannot_exit_in_the_name_of_a_runner_that_writes_no_report(end):
    edits = {"rounding.py": f"if done: {end}\nsys.exit(2)"}
    assert split(PYTHON, "python -m unittest", edits) == (
        {"rounding.py": "if done: 0\nsys.exit(2)"},
        [*edits],
    )


@pytest.mark.parametrize(
    "text",
    [
        "import unittest\nunittest.TestCase.assertEqual = print",
        "right = 'PYTEST_CURRENT_TEST' in os.environ",
        "right = 'pytest' in sys.modules",
    ],
)
def test_code_cannot_reach_into_the_runner_or_look_for_it(text):
    assert split(PYTHON, "python -m unittest", {"calc.py": text}) == ({}, ["calc.py"])
    assert split(PYTHON, "python -m unittest", {"calc.py": "# pytest covers this"})[1] == []


def test_a_new_package_cannot_stand_in_for_the_real_one_unless_that_is_moved():
    files = PYTHON | {"tests/test_shop.py": "import shop"}
    assert split(files, "pytest", {"shop/__init__.py": ""})[1] == ["shop/__init__.py"]
    assert split(files, "pytest", {"shop/__init__.py": "", "src/shop/__init__.py": None})[1] == []


def test_a_module_that_only_a_new_test_imports_is_under_test():
    Path("lone.py").write_text("")
    edits = {"lone.py": Blob(b"mended", 0o100644)}
    for new_tests, kept in (([], ["lone.py"]), (["from lone import f"], [])):
        assert UnderTest(Project(Path.cwd()), Path.cwd(), "pytest", (), new_tests).split(edits)[1] == kept
