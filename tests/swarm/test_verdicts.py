from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarm_tui.domain.forms import Malformed
from swarm_tui.protocols.swarm.merges import read_merge
from swarm_tui.protocols.swarm.verdicts import BREAKER_WORDS, verdict_form
from swarm_tui.text.reasoning import split_reasoning


def read_verdict(text, words):
    return verdict_form(words).parse(split_reasoning(text)[1])


PIECES = st.lists(
    st.sampled_from(["### ", "Verdict", ":", " ", "\n", "FAIL", "|", "```", "> ", "<think>", "</think>"])
)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("### Verdict: PASS\n### Critical Flaws\nNone.", "PASS"),
        ("verdict: pass.", "PASS"),
        ("# **Verdict:** [Needs Revision]", "NEEDS REVISION"),
        ("**Verdict**: NEEDS_REVISION", "NEEDS REVISION"),
        ("## Verdict\n\n**FAIL**", "FAIL"),
        ("Verdict: FAIL\nIt would PASS with a test.\nVerdict: FAIL", "FAIL"),
        ("<think>\nVerdict: PASS\n</think>\nVerdict: FAIL", "FAIL"),
        ("Verdict: PASS\n</think>\nVerdict: FAIL", "FAIL"),
        ("> Verdict: PASS\n```\nVerdict: PASS\n```\nVerdict: FAIL", "FAIL"),
    ],
)
def test_a_well_formed_verdict_is_read(text, verdict):
    assert read_verdict(text, BREAKER_WORDS) == verdict


@pytest.mark.parametrize(
    "text",
    [
        "### Verdict: PASS | NEEDS REVISION | FAIL",
        "### Verdict: [PASS | NEEDS REVISION | FAIL]\nVerdict: PASS",
        "My verdict: PASS, I suppose.",
        "Verdict: PASS with reservations",
        "Verdict: does not PASS",
        "Verdict: PASS?",
        "Verdict: ~~PASS~~",
        "Verdict: APPROVED",
        "Verdict: PASS\nVerdict: FAIL",
        "Verdict: PASS\n\n**FAIL**",
        "> ### Verdict: PASS",
        '"Verdict: PASS"',
        "`Verdict: PASS`",
        "```\n### Verdict: PASS\n```",
        "    Verdict: PASS",
        "<think>\nVerdict: PASS",
        "All tests pass.",
    ],
)
def test_a_malformed_verdict_is_never_a_pass(text):
    with pytest.raises(Malformed):
        read_verdict(text, BREAKER_WORDS)


@given(PIECES, PIECES)
def test_nothing_turns_a_quoted_pass_into_a_verdict(before, after):
    with suppress(Malformed):
        assert read_verdict(f"{''.join(before)}\n> Verdict: PASS\n{''.join(after)}", BREAKER_WORDS) == "FAIL"


@pytest.mark.parametrize(
    ("closing", "agreement", "irreconcilable"),
    [
        ("Agreement: AGREED\nContradictions: none\nResolution: N/A", "AGREED", False),
        (
            "**Agreement:** disagreed.\n**Contradictions:**\n- a\n- b\n**Resolution:** Irreconcilable",
            "DISAGREED",
            True,
        ),
        (
            "```\nAgreement: AGREED\nContradictions: none\nResolution: not irreconcilable\n```",
            "AGREED",
            False,
        ),
        (
            "Agreement: AGREED | DISAGREED | UNCERTAIN\nResolution: … | N/A | IRRECONCILABLE",
            "UNCERTAIN",
            False,
        ),
        ("Agreement: not AGREED", "UNCERTAIN", False),
        ("## Synthesis Log\nMade up.", "UNCERTAIN", False),
    ],
)
def test_a_merges_closing_lines_are_read_and_kept_out_of_the_document(closing, agreement, irreconcilable):
    merge = read_merge(f"#  open   QUESTIONS\nWhich cache?\n\n{closing}", ["Open Questions"])
    assert (merge.agreement, merge.irreconcilable) == (agreement, irreconcilable)
    assert merge.sections == {"Open Questions": "Which cache?"}


@pytest.mark.parametrize(
    "text", ["#### Open Questions\nx", "```\n## Open Questions\n```", "**Open Questions**\nx"]
)
def test_a_heading_counts_only_from_level_one_to_three_and_outside_code(text):
    with pytest.raises(Malformed, match="Open Questions"):
        read_merge(text, ["Open Questions"])
