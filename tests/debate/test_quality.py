import pytest

from swarm_tui.kit import stated
from swarm_tui.protocols.debate.quality import Expected, count_words, grade

FOUND = '<quote file="src/auth.ts" line="1" checked="found">x</quote>'
FIFTY = "word " * 50


@pytest.mark.parametrize(
    ("answer", "expected", "score", "passes"),
    [
        (FIFTY, Expected(300, [], False, []), 100, True),
        ("word " * 49, Expected(300, [], False, []), 0, False),
        ("word " * 10, Expected(20, [], False, []), 100, True),
        ("word " * 1001, Expected(800, [], False, []), 0, False),
        ("缓" * 50, Expected(300, [], False, []), 100, True),
        (FIFTY, Expected(300, ["src/auth.ts"], False, []), 50, True),
        (FIFTY, Expected(300, ["src/auth.ts"], True, []), 33, False),
        (f"{FIFTY} Auth.ts\n```\nx\n```", Expected(300, ["src/auth.ts"], True, ["Advisor B"]), 50, True),
        (FOUND, Expected(300, ["src/auth.ts"], True, []), 100, True),
        (f"{FIFTY} {FOUND.replace('found', 'not-found')}", Expected(300, ["src/auth.ts"], True, []), 0, True),
        ("word " * 700, Expected(300, [], False, []), 0, True),
        (f"{FIFTY} Advisor Bob", Expected(300, [], False, ["Advisor B"]), 50, True),
        ("Advisor B errs on a.py", Expected(300, ["a.py"], False, ["Advisor B"]), 67, False),
    ],
)
def test_the_score_is_the_share_of_the_checks_that_apply(answer, expected, score, passes):
    form = grade(answer, expected)
    assert (form.score, form.passes) == (score, passes)


def test_marks_of_layout_are_not_words():
    assert count_words("- one\n- two\n| --- |\n## three 四五") == 5


@pytest.mark.parametrize(
    ("answer", "position"),
    [
        ("Text.\nPOSITION: Use Redis.", "Use Redis."),
        ("**Position:** Use Redis", "Use Redis"),
        ("### **POSITION: Use Redis**\n\nThanks!", "Use Redis"),
        ("So that is all. POSITION: Use Redis", "Use Redis"),
        ("POSITION: first\nPOSITION: second", "second"),
        ("POSITION: mine\n> POSITION: theirs", "mine"),
        ("```css\nposition: absolute\n```", None),
        ("POSITION: <one line>", None),
        ("My position: unclear, like the COMPOSITION: of it", None),
    ],
)
def test_a_position_is_the_advisors_own_last_line(answer, position):
    assert stated(answer, "POSITION") == position
