"""Votes that are wrong in ways that code can see."""

import pytest

from tests.review.scenes import BROKEN, SOURCE, branch, commit, finding, reviewed

BUG = {"alpha": [finding("divides by zero", line=40)]}


@pytest.fixture(autouse=True)
def repository(home):
    branch({"app.py": SOURCE}, {"app.py": BROKEN})


@pytest.mark.parametrize("false", [finding("elsewhere", line=60), finding("a nit", "low", line=40)])
async def test_a_finding_is_not_refuted_by_being_called_the_copy_of_another_false_one(false):
    found = BUG | {"beta": [false]}
    said = {"alpha": {"f2": "refute"}, "beta": {"f1": "duplicate f2"}}
    said["gamma"] = said["alpha"] | said["beta"]
    review = await reviewed(found, said, again="confirm")
    assert (review.statuses, review.exit) == ({"f1": "confirmed", "f2": "refuted"}, 4)


async def test_a_change_to_prose_fixes_no_code():
    await reviewed(BUG)
    commit({"CHANGES.rst": "Fixed the division.\n"})
    assert (await reviewed(said="fixed")).statuses == {"f1": "confirmed"}


async def test_a_fix_that_is_taken_back_brings_its_finding_back():
    await reviewed(BUG)
    commit({"app.py": BROKEN.replace("1 / 0", "1 / 2")})
    assert (await reviewed(said="fixed")).statuses == {"f1": "fixed"}
    commit({"other.py": "x = 1\n"})
    assert (await reviewed()).statuses == {}
    commit({"app.py": BROKEN})
    review = await reviewed(said="unsure")
    assert (review.statuses, review.exit) == ({"f1": "confirmed"}, 4)
