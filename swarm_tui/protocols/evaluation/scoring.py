"""Reading and comparing short answers, and how sure an accuracy is."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

_LATEX = re.compile(r"\\[()\[\]]|\\[,!]|^\$+(?=.*\$$)|\$+$|\\(?=[%$])|\\(?:displaystyle|left|right)\b")
_LATEX_GROUP = re.compile(r"\\(?:boxed|fbox|text\w{0,4}|math\w{2})\s?\{((?:[^{}]|\{[^{}]*\})*)\}")
_FRACTION = re.compile(r"\\[dt]?frac\{(\w+)\}\{(\w+)\}")
_CHOICE = re.compile(r"(?:option |choice )?\(?([a-j])\)(?: .*)?|(?:option|choice) ([a-j])")
_LETTER_AND_TEXT = re.compile(r"([a-j])(?:[.:]| [-–—]) (.+)|([a-j]) \((.+)\)")
_WITH_A_REASON = re.compile(r"(yes|no|true|false)[,.] (?!or\b|and\b|yes\b|no\b).*")
_LONGEST_ANSWER = 2_000
_NUMBER = re.compile(r"[-+]?\$?(?:\d{1,3}(?:,\d{3})+|\d{1,30})(?:\.\d{1,30})?")
_SAME = {"true": "yes", "false": "no"}
_Z_95 = 1.96


def given_answer(said: str | None, question: str) -> str | None:
    """What a model gave as its answer, in normal form. `B. Paris` is `b` if the question offers Paris."""
    text = normal(said or "")
    if (choice := _LETTER_AND_TEXT.fullmatch(text)) and (choice[2] or choice[4]) in question.casefold():
        return choice[1] or choice[3]
    return normal(plain[1]) if (plain := _WITH_A_REASON.fullmatch(text)) else text or None


def normal(answer: str) -> str:
    """Letter case, quotes, emphasis, LaTeX, a full stop, an article and a number's spelling do not matter."""
    text = _trimmed(unicodedata.normalize("NFKC", answer[:_LONGEST_ANSWER]).casefold().replace("−", "-"))
    for _ in range(3):  # as deep as \boxed{\text{\textbf{B}}}
        text = _LATEX_GROUP.sub(r"\1", text)
    text = _trimmed(_LATEX.sub("", _FRACTION.sub(r"\1/\2", text)).replace("{,}", ","))
    if choice := _CHOICE.fullmatch(text):
        return choice[1] or choice[2]
    if _NUMBER.fullmatch(text):
        return format(Decimal(text.replace(",", "").replace("$", "")).normalize(), "f")
    text = re.sub(r"^(?:the|an|a) (?=\w)", "", text)
    return _SAME.get(text, text)


def _trimmed(text: str) -> str:
    return " ".join(text.split()).strip("\"'`“”‘’*_ ").rstrip(".。!\"'`”’*_ ")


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
