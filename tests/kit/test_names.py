"""The kit stays small, documented, and true to the manual of the last release."""

import re

from swarm_tui import kit
from tests.conftest import ROOT

SHOWN_AT_047782A = """
    AnyCase Artifact Call CheckTimeout EDIT_EFFECTS Flag Item Job LANGUAGE Malformed Many NestedRun NoSandbox
    Options PATCH_FILE Panel Phrase Prompt Protocol Remark Result Rounds Run Seat Text apply_changes
    check_quorum earlier_run json_form keyword keyword_form opening_words own_answer protocol_named quoted
    read_edits required run_command seats_by_name seats_by_node split_closing split_sections stated table_rows
    template
"""


def test_it_has_at_most_ninety_names_and_the_manual_has_each():
    code = " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs" / "kit.md").read_text()))
    assert len(kit.__all__) <= 90
    assert set(kit.__all__) - set(re.findall(r"\w+", code)) == set()


def test_it_keeps_each_name_that_a_released_manual_shows():
    assert [name for name in SHOWN_AT_047782A.split() if not hasattr(kit, name)] == []
