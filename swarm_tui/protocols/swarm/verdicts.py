"""Reading a reviewer's or a breaker's verdict. What is in any doubt is malformed, and never a pass."""

import re
from collections.abc import Iterator, Sequence

from swarm_tui.domain.forms import Form, Malformed
from swarm_tui.text.markdown import scan
from swarm_tui.text.plain import one_line

APPROVED, REJECTED = "APPROVED", "REJECTED"
PASS, NEEDS_REVISION, FAIL = "PASS", "NEEDS REVISION", "FAIL"
REVIEW_WORDS = (APPROVED, REJECTED)
BREAKER_WORDS = (PASS, NEEDS_REVISION, FAIL)
"""Each from the best to the worst."""

SHORTEST_OUTPUT = 10
_THINK_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)
_DECORATION = str.maketrans({**dict.fromkeys("#*[]()<>", ""), "_": " "})
_LABEL = re.compile(r"(?:[-+] )?(?:FINAL )?VERDICT ?(?::(.*)|$)")


def verdict_form(words: Sequence[str]) -> Form[str]:
    return Form(str, lambda text: read_verdict(text, words), shortest=SHORTEST_OUTPUT)


def read_verdict(text: str, words: Sequence[str]) -> str:
    wanted = f"one line `### Verdict: X`, where X is exactly one of {', '.join(words)}"
    stated, bare_words, label_is_open = set(), set(), False
    for line in map(bare, own_lines(text)):
        label = _LABEL.fullmatch(line)
        said = _keyword((label[1] or "") if label else line)
        if label and not said:
            label_is_open = True  # the keyword may be on the next line
        elif said and (label or label_is_open):
            if said not in words:
                raise Malformed(f"{one_line(line, 80)!r} is no verdict; give {wanted}")
            stated.add(said)
            label_is_open = False
        elif said in words:
            bare_words.add(said)
    if not stated:
        raise Malformed(f"the reply has no verdict; give {wanted}")
    if len(stated | bare_words) > 1:
        raise Malformed(f"the reply has verdicts that conflict; give {wanted}")
    return stated.pop()


def worst(verdicts: Sequence[str], words: Sequence[str]) -> str:
    return max(verdicts, key=words.index)


def own_lines(text: str) -> Iterator[str]:
    """The lines that are not code, a quotation or thinking."""
    for line, fenced in scan(_without_thinking(text)):
        if not fenced and not line.startswith(("    ", "\t")) and not line.lstrip().startswith(">"):
            yield line


def bare(line: str) -> str:
    return " ".join(line.translate(_DECORATION).upper().split())


def _keyword(text: str) -> str:
    return text.strip().removesuffix(".").strip()


def _without_thinking(text: str) -> str:
    kept: list[str] = []
    position, thinking = 0, False
    for tag in _THINK_TAG.finditer(text):
        if not thinking:
            kept.append(text[position : tag.start()])
            if tag[1]:  # some chat templates open the block themselves, so only its end shows
                kept.clear()
        position, thinking = tag.end(), not tag[1]
    return "\n".join(kept if thinking else [*kept, text[position:]])
