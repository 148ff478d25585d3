"""Grammars that follow from a form's model, and JSON that is read while it is half written."""

from typing import Annotated, Literal

import pytest

from swarm_tui.kit import AnyCase, Draft, Many, Phrase, Record
from swarm_tui.kit.small import SENTENCE, json_of, json_words, prose


class Vote(Record):
    id: str
    verdict: Annotated[Literal["yes", "no"], AnyCase]
    line: int = 0


class Ballot(Record):
    why: Phrase
    votes: Many[Vote] = ()
    best: Vote | None = None


def test_what_is_not_narrowed_follows_from_the_model():
    phrase = json_words(40, least=3)
    assert json_of(Vote) == json_of(Vote, id=phrase, verdict=("yes", "no"))
    assert json_of(Ballot, votes=...) == json_of(Ballot, votes=[json_of(Vote)], why=phrase)
    assert json_of(Ballot, best={"id": "a"}) == json_of(Ballot, best=json_of(Vote, id="a"))


def test_given_keys_come_first_and_their_values_stay_text():
    assert json_of(Vote, line=7, verdict='say "no"', id=None) == (
        r'"{" "\"line\": " "7" ", " "\"verdict\": " "\"say \\\"no\\\"\"" "}"'
    )
    assert prose("sentence", ("a", SENTENCE)) == '"sentence" ("a" | sentence)'


def test_keys_that_depend_on_one_another_are_endings():
    assert json_of(Vote, {"verdict": "yes"}, {"verdict": "no"}, id="a") == (
        r'"{" "\"id\": " "\"a\"" ", " ("\"verdict\": " "\"yes\"" | "\"verdict\": " "\"no\"") "}"'
    )


def test_a_field_from_which_no_grammar_follows_is_named_by_its_type():
    with pytest.raises(TypeError, match="of type int"):
        json_of(Vote, line=...)


def test_a_draft_reads_what_is_missing_or_of_another_type_as_empty():
    data = Draft.Json(why="*so*", line=3, votes=[{"id": "a"}, {}, 4, "b"], best={"id": "c"}, tags=["x", None])
    assert (data.text("why"), data.raw("why"), data.text("line")) == (r"\*so\*", "*so*", "3")
    assert (data.text("votes"), data.text("gone"), data.objects("why"), data.texts("gone")) == (
        "",
        "",
        [],
        [],
    )
    assert [vote.text("id") for vote in data.objects("votes", bare="id")] == ["a", "b"]
    assert (data.objects("best"), data.texts("tags")) == ([{"id": "c"}], ["x"])
