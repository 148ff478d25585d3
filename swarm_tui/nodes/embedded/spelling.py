"""Makes a model write a grammar's fixed words in the tokens that it knows them by.

Held to words that it did not expect, it would spell them in whatever scraps are likeliest, such as a lone
space and then a word. That takes more tokens, and it goes on in that style, with every space doubled.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

_CLASS_OR_LITERAL = re.compile(r'\[(?:[^\]\\]|\\.)*+\]|"((?:[^"\\]|\\.)*+)"')
_WORD = re.compile(r"( [A-Za-z]++)")


def fixed_words(grammar: str) -> list[str]:
    """Each with the space before it, which is where tokenizers cut."""
    literals = _CLASS_OR_LITERAL.findall(grammar)
    return list(dict.fromkeys(word for literal in literals for word in _WORD.findall(literal)))


def spellings(words: Sequence[str], tokens: Sequence[Mapping[str, Any]]) -> dict[str, list[int]]:
    """From the tokens of all the words in a row. Empty if this tokenizer cuts elsewhere."""
    remaining, found = iter(tokens), {}
    for word in words:
        spelt, ids = "", []
        while len(spelt) < len(word) and (token := next(remaining, None)):
            spelt += str(token["piece"])
            ids.append(token["id"])
        if spelt != word:
            return {}
        found[word] = ids
    return found


def in_tokens(grammar: str, spelt: Mapping[str, Sequence[int]]) -> str:
    def respelt(found: re.Match[str]) -> str:
        parts = [part for part in _WORD.split(found[1] or "") if part]
        if spelt.keys().isdisjoint(parts):
            return found[0]
        terms = (
            " ".join(f"<[{id}]>" for id in spelt[part]) if part in spelt else f'"{part}"' for part in parts
        )
        return f"({' '.join(terms)})"

    return _CLASS_OR_LITERAL.sub(respelt, grammar)
