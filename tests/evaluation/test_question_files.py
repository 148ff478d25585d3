import json
from pathlib import Path

import pytest

from swarm_tui.domain.errors import Refused
from swarm_tui.launch.plan import load_protocol, plan_run
from swarm_tui.launch.run_options import RunOptions

WANTED = [{"question": 'Is "a, b"\na list?', "answer": "yes"}, {"question": "6 × 7?", "answer": "42"}]
CSV = 'question,answer\n"Is ""a, b""\na list?",yes\n6 × 7?,42\n'


def questions(name, text):
    Path(name).write_text(text)
    return plan_run(load_protocol("eval"), name, {}, RunOptions()).setup.material["questions"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.json", json.dumps(WANTED)),
        ("q.jsonl", json.dumps(WANTED, indent=2)),
        ("q.json", json.dumps({"questions": WANTED})),
        ("q.jsonl", "\n".join(json.dumps(each, indent=1) for each in WANTED)),
        ("q.csv", CSV),
        ("q.txt", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("q.csv", 'Quiz\n;;\nId;Answer; Question \n1;yes;"Is ""a, b""\na list?"\n;;\n2;42;6 × 7?;\n'),
        ("q.tsv", 'question\tanswer\n"Is ""a, b""\na list?"\tyes\n6 × 7?\t42'),
    ],
)
def test_every_form_gives_the_same_questions(panel, name, text):
    assert questions(name, text) == WANTED


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("q.csv", CSV + "One, two?,3\n", "line 5: it has more cells"),
        ("q.csv", CSV + '"Open,3\nNext?,4\n', "line 5: it is not valid CSV"),
        ("q.csv", CSV + "Why?,\n", "line 5: it has no answer"),
        ("q.csv", "Why?,because\n", "columns question and answer"),
        ("q.json", json.dumps([*WANTED, {"answer": 1}]), "item 3: it has no question"),
        ("q.json", '[\n{"question": "a", "answer": "b"},\n{oops}]', "line 3: it is not valid JSON"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(panel, name, text, cause):
    with pytest.raises(Refused, match=cause):
        questions(name, text)
