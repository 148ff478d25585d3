"""Telling from a server's token count that it dropped part of the prompt, as some do without a word."""

import re

from swarm_tui.domain.usage import Usage

_PUNCTUATION = r"!-/:-@\[-`{-~"
_CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Tokenizers first split text into words, numbers and runs of punctuation, and each gives a token or more.
_PIECE = re.compile(
    rf"[{_PUNCTUATION}]?[^\s0-9{_PUNCTUATION}{_CJK}]{{1,16}}|[0-9]{{1,3}}|[{_CJK}]{{1,3}}|[{_PUNCTUATION}]+"
)
_SMALLEST_WINDOW = 256
"""A smaller count is a server's placeholder, since no window is that small."""
_FAR_FEWER = 0.7
_NEAR_WINDOW_TOKENS = 8


def was_cut(prompt: str, usage: Usage) -> bool:
    counted = usage.input_tokens
    if usage.tokens_estimated or counted < _SMALLEST_WINDOW:
        return False
    least = _PIECE.subn("", prompt)[1]
    # Windows are powers of two, so a count that stops just there needs less evidence.
    window = 1 << (counted - 1).bit_length()
    return counted < least * (1 if window - counted <= _NEAR_WINDOW_TOKENS else _FAR_FEWER)
