"""Pieces of GBNF. A small model cannot keep to a length or a form when it is only asked to."""

import json
from collections.abc import Iterable

# A full stop inside a word, as in auth.ts or 1.5, does not end a sentence. Reaching the bound on its
# length cuts it in half, so the bound is far off: it is there to end a model that has begun to loop.
# A sentence starts with a capital, or beyond ASCII, so that it cannot open a code fence.
_RULES = r"""
letter ::= [^\x00-\x1f.!?#<>*]
rest ::= letter{12} (letter | "." [a-z0-9]){0,300} [.!?]
sentence ::= [^\x00-\x40\x5b-\x7f] rest
word ::= [^\x00-\x20\x7f"\\.!?:;#<>*{}\[\]]{1,24}
"""

_COMMA = ' ", " '

TOKENS_A_SENTENCE = 160
"""Room for a sentence that runs to its bound."""

SENTENCE = "sentence"
REST = "rest"
"""The remainder of a sentence whose first words are given."""


def grammar(*pieces: str) -> str:
    return f"root ::= {' '.join(filter(None, pieces))}{_RULES}"


def text(words: str) -> str:
    return json.dumps(words, ensure_ascii=False)


def one_of(choices: Iterable[str]) -> str:
    return f"({' | '.join(map(text, choices))})"


def more_sentences(least: int, most: int) -> str:
    return f'(" " sentence){{{least},{most}}}'


def json_words(most: int, opening: str = "", least: int = 1) -> str:
    """A JSON string of one phrase, which cannot be a bare id. It is cut off at `most` words: leave room."""
    start = text(text(opening)[:-1])
    return f'{start} ([a-zA-Z]{{2}} word? | [AIa]) (" " word){{{least - 1},{most - 1}}} "."? "\\""'


def json_choice(choices: Iterable[str]) -> str:
    return one_of(map(text, choices))


def json_object(**fields: str) -> str:
    """With these keys in this order, on one line. Each value is a piece."""
    pairs = (f"{text(f'{text(key)}: ')} {value}" for key, value in fields.items())
    return f'"{{" {_COMMA.join(pairs)} "}}"'


def json_list(*pieces: str) -> str:
    return f'"[" {_COMMA.join(pieces)} "]"'


def either(*pieces: str) -> str:
    return f"({' | '.join(filter(None, pieces))})"
