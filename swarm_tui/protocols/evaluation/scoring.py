"""Reading and comparing short answers, and how sure an accuracy is."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

_ANSWER = re.compile(r"(?:^[ \t*_#`>-]*+(?i:(?:final )?answer)|\bANSWER)[*_ ]*+:[*_\s]*+(.*)", re.MULTILINE)
_NUMBER = re.compile(r"[-+]?\$?(?:\d{1,3}(?:,\d{3})+|\d{1,30})(?:\.\d{1,30})?")
_SAME = {"true": "yes", "false": "no"}
_Z_95 = 1.96


def stated_answer(reply: str) -> str | None:
    """What the last ANSWER line says, or if it is bare the line after it, in normal form."""
    lines = _ANSWER.findall(reply)
    return (normal(lines[-1]) or None) if lines else None


def normal(answer: str) -> str:
    """Letter case, quotes, emphasis, a full stop, an article and the spelling of a number do not matter."""
    folded = unicodedata.normalize("NFC", answer).casefold().replace("−", "-")
    text = " ".join(folded.split()).strip("\"'`“”‘’*_ ").rstrip(".!\"'`”’*_ ")
    if _NUMBER.fullmatch(text):
        return format(Decimal(text.replace(",", "").replace("$", "")).normalize(), "f")
    text = re.sub(r"^(?:the|an|a) (?=\w)", "", text)
    return _SAME.get(text, text)


def majority(votes: Sequence[str | None]) -> str | None:
    """Of answers that tie, the one that was dealt first. A reply without an answer is no vote."""
    counted = Counter(filter(None, votes)).most_common(1)
    return counted[0][0] if counted else None


def wilson_interval(correct: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share. Unlike the usual one, it holds up on few questions and near 0 or 1."""
    if not total:
        return 0.0, 1.0
    share, spread = correct / total, _Z_95**2 / total
    middle = (share + spread / 2) / (1 + spread)
    half = _Z_95 * math.sqrt(share * (1 - share) / total + spread / (4 * total)) / (1 + spread)
    return max(0.0, middle - half), min(1.0, middle + half)
