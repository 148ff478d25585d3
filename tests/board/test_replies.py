"""Reading an action. free_replies/ holds what three sizes of SmolLM2 wrote with no grammar."""

import json
from pathlib import Path

import pytest

from swarm_tui.domain.forms import Malformed
from swarm_tui.protocols.board.replies import action_form
from swarm_tui.protocols.board.scoring import play_tick
from swarm_tui.protocols.board.signals import Board, Move
from swarm_tui.text.loose_json import partial_object
from tests.board.replies import merge, on

FREE = Path(__file__).parent / "free_replies"
CREATE = Move(tick=0, role="builder", action="create", content="Use Redis")
RESOLVE = Move(tick=0, role="builder", action="resolve", target_id="sig-002")
FORM = action_form(play_tick(play_tick(Board(), [CREATE] * 2, ["builder"]), [RESOLVE], ["builder"]), "critic")
NO_JSON = [f"135m-q8_0-board-free-{n}" for n in range(1, 6)] + [
    f"360m-q8_0-board-free-{n}" for n in (1, 2, 4, 5)
]


def free(name):
    return (FREE / f"smollm2-{name}.txt").read_text()


@pytest.mark.parametrize("name", NO_JSON)
def test_prose_that_mentions_an_action_is_not_taken_for_one(name):
    with pytest.raises(Malformed, match="no JSON object"):
        FORM.parse(free(name))


@pytest.mark.parametrize("number", range(1, 6))
def test_a_kind_that_does_not_exist_is_refused_and_is_all_that_is_wrong(number):
    reply = free(f"1.7b-q4_0-board-free-{number}")
    with pytest.raises(Malformed, match=r"kind should be 'idea', .* not 'proposal'"):
        FORM.parse(reply)
    action = FORM.parse(reply.replace('"proposal"', '"idea"'))
    assert (action.action, action.target_id, action.content) == ("create", None, json.loads(reply)["content"])


def test_a_noop_among_prose_is_read_without_the_fields_that_it_does_not_need():
    action = FORM.parse(free("360m-q8_0-board-free-3"))
    assert (action.action, action.target_id, action.kind, action.content) == ("noop", None, None, "")


def test_case_fences_and_numbers_change_nothing():
    action = FORM.parse('```json\n{"Action": "REINFORCE", "target_id": "SIG-001", "support": 9,}\n```')
    assert action == FORM.parse(json.dumps(on("reinforce", 1)))


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (on("object", 9), "there is no 'sig-009'; the open signals are sig-001"),
        (on("reinforce", 2), "sig-002 is resolved"),
        (merge(1, 1), "two different signals"),
        (on("merge_duplicate", 1), "needs duplicate_id"),
        ({"action": "create", "content": " "}, "needs content"),
        ({"action": "vote"}, "action should be"),
        ({}, "action is missing"),
    ],
)
def test_an_invalid_action_is_refused_with_its_reason(reply, reason):
    with pytest.raises(Malformed, match=reason):
        FORM.parse(json.dumps(reply))


def test_a_signal_arrives_as_it_streams_and_is_never_shown_raw():
    reply = '{"action": "create", "kind": "risk", "content": "Redis can go down"}'
    drafts = [FORM.draft(partial_object(reply[:end])) for end in range(len(reply) + 1)]
    assert {"Redis can", "Redis can go down"} <= {item.text for draft in drafts for item in draft.items}
    assert not any(set(draft.text) & set('{}"') for draft in drafts)
