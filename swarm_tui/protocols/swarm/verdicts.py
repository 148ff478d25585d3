"""The verdicts of reviewers and breakers. One that is in any doubt is malformed, and never a pass."""

from collections.abc import Sequence

from swarm_tui.kit import Form, keyword_form

APPROVED, REJECTED = "APPROVED", "REJECTED"
PASS, NEEDS_REVISION, FAIL = "PASS", "NEEDS REVISION", "FAIL"
REVIEW_WORDS = (APPROVED, REJECTED)
BREAKER_WORDS = (PASS, NEEDS_REVISION, FAIL)
"""Each from the best to the worst."""

SHORTEST_OUTPUT = 10


def verdict_form(words: Sequence[str]) -> Form[str]:
    return keyword_form("Verdict", words, SHORTEST_OUTPUT)


def worst(verdicts: Sequence[str], words: Sequence[str]) -> str:
    return max(verdicts, key=words.index)
