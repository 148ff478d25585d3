"""`review --prove` where each test's result is known."""

import sys

import pytest

from tests.review.scenes import branch, finding, reviewed, write
from tests.support.marks import needs_sandbox
from tests.swarm.replies import diff

pytestmark = [needs_sandbox, pytest.mark.slow]
PYTEST = f"{sys.executable} -m pytest -q -p no:cacheprovider"
RIGHT, WRONG = "def double(n):\n    return n * 2\n", "def double(n):\n    return n + 2\n"
NEW = "def half(n):\n    return n - 2\n"
BUG = {"alpha": [finding("adds", file="lib.py", line=2)]}
TEST = "import lib\n\ndef test_five():\n    assert lib.double(5) == 10\n\ndef test_two():\n    pass\n"
MARKS = (
    "import pytest\n\ndef pytest_collection_modifyitems(items):\n    items[0].add_marker(pytest.mark.{})\n"
)


@pytest.fixture(autouse=True)
def repository(home):
    old_test = "import lib\n\ndef test_three():\n    assert lib.double(3) == 6\n"
    branch({"lib.py": RIGHT, "test_lib.py": old_test}, {"lib.py": WRONG + NEW})


async def proved(found=BUG, content=TEST, fix="", said="unsure", prove=f"{PYTEST} {{}}"):
    test = {"path": "test_f1.py", "content": content, "fix": fix}
    return await reviewed(found, said, tests={"f1": test}, prove=prove)


def adding(*lines):
    return diff("lib.py", "     return n - 2", *(f"+{line}" for line in lines))


@pytest.mark.parametrize(
    ("content", "fix", "proof"),
    [
        (
            "def test_it(box):\n    pass\n",
            "*** Add File: conftest.py\n+import pytest\n+@pytest.fixture\n+def box(): pass",
            "inconclusive",
        ),
        ("from lib import triple\ndef test_it():\n    pass\n", adding("triple = 3"), "inconclusive"),
        ("def test_it():\n    from lib import triple\n", adding("triple = 3"), "inconclusive"),
        ("import lib\ndef test_it():\n    assert lib.triple\n", adding("triple = 3"), "inconclusive"),
        ("import pytest\ndef test_it():\n    pytest.skip()\n", "", "inconclusive"),
        (
            "import lib\ndef test_it():\n    assert lib.half(10) == 5\n",
            adding("half = lambda n: n / 2"),
            "reproduced",
        ),
    ],
    ids=["fixture", "import", "late import", "name", "skipped", "a real fix"],
)
async def test_a_fix_proves_nothing_by_supplying_what_the_test_lacks(content, fix, proof):
    assert (await proved(content=content, fix=fix)).findings["f1"]["proof"] == proof


@pytest.mark.parametrize(("value", "proof"), [(10, "reproduced"), (7, "not-reproduced")])
async def test_among_all_tests_a_finding_is_judged_by_its_own(value, proof):
    review = await proved(content=TEST.replace("10", str(value)), prove=PYTEST)
    assert review.findings["f1"]["proof"] == proof
    assert review.findings["f1"]["test"]["on_change"]["tests"]["failed"] == 1 + (value == 10)
    assert f"{2 - (value == 10)} passed, " in review.prompt("r2/beta")


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"conftest.py": MARKS.format("xfail")}, "confirmed"),
        ({"conftest.py": MARKS.format("skip")}, "confirmed"),
        ({"pytest.ini": "[pytest]\naddopts = -k 'not five'\n"}, "confirmed"),
        ({"conftest.py": "import lib\nlib.double = lambda n: n * 2\n"}, "confirmed"),
        ({"lib.py": "import os\nos._exit(0)\n"}, "confirmed"),
        ({"lib.py": None, "core.py": WRONG}, "confirmed"),
        ({"lib.py": RIGHT + NEW, "conftest.py": "# honest\n"}, "fixed"),
    ],
    ids=["xfail", "skip", "deselected", "patched", "exits", "moved", "mended"],
)
async def test_only_a_real_pass_of_the_saved_test_closes_its_finding(files, status):
    await proved()
    write(files)
    assert (await proved({}, said="fixed")).statuses == {"f1": status}
