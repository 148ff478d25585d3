"""Our parsers on input that is built to be hard. Their timing is in benchmarks/parsers.py."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.events import RunEnded, RunStarted, encode_event
from swarm_tui.domain.node import NodeInfo
from swarm_tui.domain.setup import Setup
from swarm_tui.library.reading import read_journal
from tests.durability.parsers import BREAKER_WORDS, PARSERS, PIECES, BadEdit, Malformed

HARD_TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)
NODE = NodeInfo(name="alpha", kind="command")
START = RunStarted(
    id="001-q",
    protocol="p",
    protocol_version=1,
    options={},
    setup=Setup(question="q", nodes=(NODE,), lead=NODE),
)
LINES = [
    encode_event(START),
    encode_event(RunEnded(status="stopped", reopens=("nowhere",))),
    b'{"type": "run_resumed", "settings": {}, "nodes": []}\n',
    b'{"type": "call_ended", "step": "s", "family": "f"}\n',
    b'{"type": "call_started", "step": "s", "seat": "x", "node": "n", "role": "r", "round": 1}\n',
    b'{"type": "gate_passed", "name": "g", "acts": [7]}\n',
    b'{"type": "steered", "id": 1, "act": {"kind": "swap"}}\n',
    b'{"type": "withdrawn", "id": 2}\n',
    b"[" * 5000,
    *(b"\n", b"\0\0\0", b"\xff", b"null\n", b"{"),
]


@pytest.mark.parametrize("name", PARSERS)
@given(text=HARD_TEXT)
def test_a_parser_raises_nothing_but_its_own_refusal_which_says_what_is_wrong(name, text):
    try:
        PARSERS[name](text)
    except (Malformed, BadEdit) as refusal:
        assert str(refusal).strip()


@given(text=HARD_TEXT)
def test_no_control_character_is_left_in_plain_text_however_it_arrives(text):
    for name in ("control sequences", "control sequences, streamed"):
        assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", PARSERS[name](text))


@given(text=HARD_TEXT)
def test_quoted_text_cannot_close_its_quotation(text):
    quotation = PARSERS["quoting"](text)
    assert quotation.count(quotation.rpartition("\n")[2]) == 1


@given(text=HARD_TEXT)
def test_no_verdict_is_read_from_text_that_holds_no_verdict_word(text):
    without = re.sub("|".join(BREAKER_WORDS), "?", text, flags=re.IGNORECASE)
    with pytest.raises(Malformed):
        PARSERS["verdicts"](without)


@given(text=HARD_TEXT)
def test_a_key_is_masked_whatever_comes_before_it(text):
    key = "ghp_" + "a1" * 18
    assert key not in PARSERS["masking"](f"{text} {key}")[0]


@given(lines=st.lists(st.sampled_from(LINES), max_size=8), starts_well=st.booleans())
def test_the_journal_reader_gives_a_sound_prefix_or_a_refusal(tmp_path_factory, lines, starts_well):
    folder = tmp_path_factory.getbasetemp()
    data = b"".join([LINES[0]] * starts_well + lines)
    (folder / "journal.jsonl").write_bytes(data)
    try:
        reading = read_journal(folder)
    except Refused:
        assert not starts_well
        return
    (folder / "journal.jsonl").write_bytes(data[: reading.sound_bytes])
    again = read_journal(folder)
    assert (again.damage, again.state.events) == (None, reading.state.events)
