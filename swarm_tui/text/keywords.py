"""Reads `LABEL: value` lines, such as a position, an answer or a verdict, by one set of rules.

- Only the model's own lines count: none in a code block or a quotation.
- Letter case, heading marks, bold, bullets, emoji and the kind of colon do not matter.
- After a label that stands alone, the value is on the next line.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from swarm_tui.text.loose_json import Malformed
from swarm_tui.text.markdown import scan, unwrapped
from swarm_tui.text.plain import one_line

_TEMPLATE = re.compile(r"<[^>]*>\W*")
_QUOTED_LINES = re.compile(r"<quote\b[^<>]{0,600}>(?:(?!</?quote\b).)*+</quote>", re.DOTALL)
_DECORATION = str.maketrans(
    {**dict.fromkeys('#*[]()<>`"“”【】「」\ufe0f\u200b\u200d', ""), **dict.fromkeys("_-", " ")}
)
_APPROVING_SIGNS = "✅✔☑✓👍🟢🟩🎉🚀"
_DOUBTING_SIGNS = "❓❔🤔"
_FINAL_FENCE = r"(?s)\n```\w*\n((?:(?!```).)*+)```\s*+\Z"


@dataclass(frozen=True)
class LabelledLine:
    value: str
    numbers: tuple[int, ...]
    """The label's line, and the value's if that is another, from 0."""
    starts_line: bool = True


def labelled_lines(text: str, label: str) -> list[LabelledLine]:
    """In the order in which they stand. A label in capitals may also follow other words on its line."""
    at_start, inside = _patterns(label)
    found, waiting = [], None
    for number, line in _own_lines(text, label):
        if match := at_start.fullmatch(line):
            value = (match[1] or "").strip(" \t*_")
            found += [LabelledLine(value, (number,))] if value else []
            waiting = None if value else number
        elif match := inside.search(line):
            found.append(LabelledLine(line[match.end() :].strip(" \t*_"), (number,), starts_line=False))
            waiting = None
        elif waiting is not None and any(map(str.isalnum, line)):
            found.append(LabelledLine(line.removeprefix("- ").strip(" \t*_#"), (waiting, number)))
            waiting = None
    return found


def stated(text: str, label: str) -> str | None:
    """The last value given for `label`. The prompt's template, echoed back, is no value."""
    values = (given.value for given in reversed(labelled_lines(text, label)))
    return next((value for value in values if value and not _TEMPLATE.fullmatch(value)), None)


def keyword(text: str, label: str, words: Sequence[str]) -> str:
    """The one of `words` that a line of its own gives for `label`. Raises Malformed if there is any doubt.

    The first word is the one that lets something pass.
    """
    wanted = f"one line `{label}: X`, where X is exactly one of {', '.join(words)}"
    said = set()
    for given in labelled_lines(text, label):
        if word := as_keyword(given.value, words):
            said |= {word} if given.starts_line or word != words[0] else set()
        elif given.starts_line:
            raise Malformed(f"{one_line(given.value, 80)!r} is no {label.lower()}; give {wanted}")
    if not any(given.starts_line for given in labelled_lines(text, label)):
        raise Malformed(f"the reply has no {label.lower()}; give {wanted}")
    alone = {word for _, line in _own_lines(text, label) if (word := as_keyword(line, words, exactly=True))}
    if len(said | alone) > 1:
        raise Malformed(f"the reply has {label.lower()}s that conflict; give {wanted}")
    return said.pop()


def as_keyword(value: str, words: Sequence[str], exactly: bool = False) -> str | None:
    """The word that `value` is, apart from decoration. Unless `exactly`, PASSED is PASS, and so on."""
    if len(value) > 200:
        return None
    text = unicodedata.normalize("NFKC", value).translate(_DECORATION).upper()
    signs = {char for char in text if unicodedata.category(char) == "So"}
    text = " ".join("".join(char for char in text if char not in signs).strip().rstrip(".!。").split())
    for word in words:
        forms = () if exactly else (f"{word}ED", f"{word}D", word.removesuffix("D"), word.removesuffix("ED"))
        if text == word or text in forms:
            at_odds = signs - set(_APPROVING_SIGNS) if word == words[0] else signs & set(_DOUBTING_SIGNS)
            return None if at_odds else word
    return None


def without_label(text: str, label: str) -> str:
    """The text less the lines that give `label` a value."""
    dropped = {
        number for given in labelled_lines(text, label) if given.starts_line for number in given.numbers
    }
    lines = enumerate(unwrapped(text).split("\n"))
    return "\n".join(line for number, line in lines if number not in dropped).strip()


def split_closing(text: str, labels: Sequence[str]) -> tuple[str, dict[str, str]]:
    """A document, and the labelled lines that end it, which start at the last line with the first label.

    A value runs on to the next label or heading. Models may set the whole group in a code block.
    """
    text = unwrapped(text).rstrip()
    if (fence := re.search(_FINAL_FENCE, text)) and all(labelled_lines(fence[1], label) for label in labels):
        text = f"{text[: fence.start()]}\n{fence[1]}"
    last = {label: found[-1] for label in labels if (found := labelled_lines(text, label))}
    first = last[labels[0]].numbers[0] if labels[0] in last else 0
    last = {label: given for label, given in last.items() if given.starts_line and given.numbers[0] >= first}
    lines, starts = text.split("\n"), {given.numbers[0] for given in last.values()}
    values, dropped = {}, set[int]()
    for label, given in last.items():
        if given.numbers[-1] in starts - {given.numbers[0]}:  # it has no value, and the next label follows
            dropped.add(given.numbers[0])
            continue
        end = given.numbers[-1] + 1
        while end < len(lines) and end not in starts and not lines[end].lstrip().startswith(("#", "```")):
            end += 1
        values[label] = " ".join([given.value, *lines[given.numbers[-1] + 1 : end]]).strip()
        dropped.update(range(given.numbers[0], end))
    kept = "\n".join(line for number, line in enumerate(lines) if number not in dropped)
    return kept.rstrip().removesuffix("\n---").rstrip(), values


def _own_lines(text: str, label: str) -> list[tuple[int, str]]:
    text = _QUOTED_LINES.sub(lambda quote: _blanked(quote[0]), unwrapped(text))
    own = [
        (number, line.strip())
        for number, (line, fenced) in enumerate(scan(text))
        if line.strip() and not fenced and not line.startswith(("    ", "\t")) and line.lstrip()[0] != ">"
    ]
    # Prompts show a closing line in backticks, and some models copy those too.
    if own and own[-1][1].startswith(f"`{label.upper()}") and own[-1][1].count("`") == 2:
        own[-1] = (own[-1][0], own[-1][1].replace("`", ""))
    return own


def _blanked(quote: str) -> str:
    return "\n" * quote.count("\n") or quote


@cache
def _patterns(label: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    margin = r"""(?:[^\w`"'“‘~<]|_){0,12}+(?:\d{1,2}[.)][ *_]{1,4}+)?"""
    name = rf"(?:(?:final|overall) )?{re.escape(label)}[*_\]】\s]{{0,6}}+"
    at_start = re.compile(rf"{margin}{name}(?:(?:[:：]|(?<= )[-–—] )(.*))?", re.IGNORECASE)
    return at_start, re.compile(rf"""(?<![\w`"'“]){re.escape(label.upper())}[*_ ]{{0,4}}+[:：]""")
