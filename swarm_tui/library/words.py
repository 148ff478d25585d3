"""Text as the search index takes it, and plain words as its queries."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co So'"
MATCH_START, MATCH_END = "\x02", "\x03"

# Thai, Lao, Myanmar, Khmer, signs, kana, Han, Hangul and emoji. No space shows where their words end, so
# each character is indexed as a word, and a word is sought as a phrase.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u00a9\u00ae\u00b0\u2100-\u2bff\u3040-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\ufe0f\ufffd\U0001f000-\U0003ffff"
)
_GAP = "\x1f"
_UNWANTED = re.compile(r"[\x00-\x08\x0e-\x1f\ud800-\udfff]")
_BEFORE, _AFTER = 50, 130
_MOST_TERMS = 12
_COMMON = """
a about after all also an and any are as at be best better between but by can could did do does for from get
go good had has have how i if in instead into is it its just make may me might more most must my need new no
not now of on one or our over should so some than that the their them then there these they this to too up
us use using versus vs was way we were what when where whether which while who why will with would you your
"""


@dataclass(frozen=True)
class Snippet:
    text: str
    """One plain line."""
    matches: tuple[tuple[int, int], ...]
    """Where each word that was found starts and ends in it."""


def indexable(text: str) -> str:
    text = _UNWANTED.sub(" ", text)
    if text.isascii():
        return text
    return _unspaced().sub(lambda run: _GAP.join(("", *run[0], "")), unicodedata.normalize("NFKC", text))


def phrase(word: str) -> str:
    """Quoted, so that nothing in it is an operator."""
    return '"' + indexable(word).replace('"', '""') + '"'


def subject_terms(question: str) -> list[str]:
    """Its first words that say what it is about. Unspaced text gives its pairs of characters."""
    start, common = question[:2000].lower(), set(_COMMON.split())
    words = (word for word in re.findall(r"\w{2,}", _unspaced().sub(" ", start)) if word not in common)
    pairs = (run[at : at + 2] for run in _unspaced().findall(start) for at in range(len(run) - 1))
    return list(dict.fromkeys((*words, *pairs)))[:_MOST_TERMS]


def snippet(highlighted: str) -> Snippet:
    """The surroundings of the first match."""
    first = highlighted.find(MATCH_START)
    begin, end = max(0, first - _BEFORE), first + _AFTER
    before, after = highlighted[begin:first], highlighted[first:end]
    if begin:
        before = "…" + before.split(" ", 1)[-1]
    if end < len(highlighted):
        after = after.rsplit(" ", 1)[0] + "…"
    head, *pieces = " ".join((before + after).replace(_GAP, "").split()).split(MATCH_START)
    text, matches = head, []
    for piece in pieces:
        word, _, rest = piece.partition(MATCH_END)
        matches.append((len(text), len(text) + len(word)))
        text += word + rest
    return Snippet(text, tuple(matches))


@cache
def _unspaced() -> re.Pattern[str]:
    return re.compile(f"[{_UNSPACED}]+")
