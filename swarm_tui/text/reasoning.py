"""Splits a model's reasoning from its answer. The engine does this once, before anything reads a reply.

The markers are those that the reasoning parsers of vLLM and llama.cpp know. Some chat templates write the
opening marker themselves, so a closing one counts even when nothing opened it. A marker that the answer
only talks about is left alone.
"""

import re
from bisect import bisect_right
from itertools import islice

from swarm_tui.text.markdown import closed, scan

_TAGS = r"(?:(?:seed:|mm:|longcat_)?think|thinking|thought|reasoning)"
_OPENS = (
    rf"<{_TAGS}>|\[THINK\]|◁think▷|<\|(?:START_THINKING|inner_prefix|begin_of_thought)\|>|<\|channel>thought"
    r"|(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)(?:<\|message\|>)?"
)
_CLOSES = (
    rf"</{_TAGS}>|\[/THINK\]|◁/think▷|<\|(?:END_THINKING|inner_suffix|end_of_thought)\|>|<channel\|>"
    r"|(?:<\|end\|>\s?)?(?:<\|start\|>assistant)?<\|channel\|>final"
    r"(?: ?<\|constrain\|>\w{1,9})?(?:<\|message\|>)?"
)
# The lookahead lets the search pass over ordinary text quickly.
_MARKER = re.compile(rf"(?=[<\[◁])(?:(?P<opens>{_OPENS})|{_CLOSES})", re.IGNORECASE)

# Markers in plain words count only at the very start, and only as a pair.
_WORDED = (
    (re.compile(r"\s*+Here(?: is|'s) my thought process:"), re.compile(r"Here(?: is|'s) my response:")),
    (re.compile(r"\s*+Here are my reasoning steps:"), re.compile(r"\[BEGIN FINAL RESPONSE\]")),
    (re.compile(r"\s*+analysis"), re.compile("assistantfinal")),  # gpt-oss, with its special tokens removed
)
# Only a reply with reasoning needs the rest, so `re` compiles them at their first use.
_ANSWER_START = r"\s*+<(?:answer|response|\|START_(?:RESPONSE|TEXT)\||\|begin_of_solution\|)>"
_ANSWER_ENDS = (
    *("</answer>", "</response>", "<|END_RESPONSE|>", "<|END_TEXT|>", "<|end_of_solution|>"),
    *("<|return|>", "<|end|>", "[END FINAL RESPONSE]"),
)

_WORD_BEFORE_A_MENTION = (
    r"(?i)(?:\b(?:an?|the|this|each|every|any|no|its|lone|bare|stray|literal|first|last|opening|closing|"
    r"to|on|at|in|of|by|for|from|with|without|after|before|until|between|like|as|and|or|if|when|only|"
    r"(?:emit|see|find|strip|split|print|output|write|send|contain|use|omit|remove|match)(?:e?s)?) |[(/'])$"
)
_WORD_AFTER_A_MENTION = (
    r"[,.;:)'，。、](?!\w)| ?(?:标签|标记|タグ)"
    r"| (?:tags?|tokens?|markers?|delimiters?|blocks?|and|or|is|marks|closes|opens|ends)\b"
)
_CODE_MARGIN = r" {4}|\t| {0,3}>|[-+]"
_MOST_MARKERS = 64
"""A reply with more is about them. The bound also keeps the time linear."""


def split_reasoning(text: str) -> tuple[str, str]:
    """The reasoning, and the answer. Reasoning that never ends leaves no answer."""
    thoughts, answer = _split_worded(text) or _split_marked(text)
    if not thoughts:
        return "", text
    if start := re.match(_ANSWER_START, answer):
        answer = answer[start.end() :]
    for ending in _ANSWER_ENDS:
        answer = answer.rstrip().removesuffix(ending) if answer.rstrip().endswith(ending) else answer
    return "\n\n".join(filter(None, map(str.strip, thoughts))), answer


def _split_worded(text: str) -> tuple[list[str], str] | None:
    for opens, closes in _WORDED:
        if (start := opens.match(text)) and (end := closes.search(text, start.end())):
            return [text[start.end() : end.start()]], text[end.end() :]
    return None


def _split_marked(text: str) -> tuple[list[str], str]:
    markers = list(islice(_MARKER.finditer(text), _MOST_MARKERS))
    fences = _fenced_spans(text) if markers else []
    last_closer = next((each for each in reversed(markers) if not each["opens"]), None)
    thoughts: list[str] = []
    kept: list[str] = []
    position, thinking, mentioned_until = 0, False, -1
    for marker in markers:
        line_start = max(text.rfind("\n", 0, marker.start()) + 1, position)
        line_end = end if (end := text.find("\n", marker.end())) >= 0 else len(text)
        before, after = text[line_start : marker.start()], text[marker.end() : line_end]
        as_code = bisect_right(fences, marker.start()) % 2 == 1 or _is_quoted(before, after)
        if thinking:
            if marker["opens"] or (as_code and marker is not last_closer):
                continue
            thoughts.append(text[position : marker.start()])
        elif (
            as_code
            or marker.start() < mentioned_until
            or _is_cited(text, marker.start())
            or _is_mentioned(marker, before, after, is_first=not text[: marker.start()].strip())
        ):
            mentioned_until = line_end
            continue
        elif marker["opens"]:
            kept.append(text[position : marker.start()])
        else:
            thoughts += [*kept, text[position : marker.start()]]
            kept.clear()
        position, thinking = marker.end(), bool(marker["opens"])
    (thoughts if thinking else kept).append(text[position:])
    return thoughts, "\n".join(filter(str.strip, kept))


def _is_quoted(before: str, after: str) -> bool:
    """Between backticks or double quotes, as it is inside a JSON string too."""
    before = before.replace('\\"', "")
    inside = any(before.count(mark) % 2 and mark in after for mark in '`"')
    return inside or before.endswith(("“", "‘", "「"))


def _is_cited(text: str, position: int) -> bool:
    return text.rfind("<quote ", 0, position) > text.rfind("</quote>", 0, position)


def _is_mentioned(marker: re.Match[str], before: str, after: str, is_first: bool) -> bool:
    if "reasoning" in marker[0].lower() or "thought>" in marker[0].lower():
        return not (is_first and marker["opens"])  # answers in XML use these names too
    if re.match(_CODE_MARGIN, before) and not before.strip(" \t>+-"):
        return True
    if marker["opens"] and before.strip() and not before.rstrip().endswith((".", "!")):
        return True
    in_a_sentence = after.strip() and re.search(_WORD_BEFORE_A_MENTION, before[-12:])
    return bool(in_a_sentence or re.match(_WORD_AFTER_A_MENTION, after))


def _fenced_spans(text: str) -> list[int]:
    """Where code blocks start and end. None count if one is left open, as a draft in a thought may be."""
    if closed(text) != text:
        return []
    edges: list[int] = []
    position = 0
    for line, fenced in scan(text):
        if fenced != (len(edges) % 2 == 1):
            edges.append(position)
        position += len(line) + 1
    return edges
