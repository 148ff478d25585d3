"""Telling from a server's token count that it dropped part of the prompt, as some do without a word."""

import re

from swarm_tui.domain.usage import Usage

_PUNCTUATION = r"!-/:-@\[-`{-~"
_CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_SMALLEST_WINDOW = 256
"""A smaller count is a server's placeholder, since no window is that small."""
_FAR_FEWER = 0.7
_NEAR_WINDOW_TOKENS = 8


def was_cut(prompt: str, usage: Usage) -> bool:
    counted = usage.input_tokens
    if usage.tokens_estimated or counted < _SMALLEST_WINDOW:
        return False
    least = _count_pieces(prompt)
    # Windows are powers of two, so a count that stops just there needs less evidence.
    window = 1 << (counted - 1).bit_length()
    return counted < least * (1 if window - counted <= _NEAR_WINDOW_TOKENS else _FAR_FEWER)


def _count_pieces(text: str) -> int:
    """Tokenizers first split text into words, numbers and runs of punctuation. Each gives a token or more."""
    # The wide ranges take milliseconds to compile, so a text that stays below them does without.
    cjk = _CJK if re.search(r"[^\x00-\u303f]", text) else r"\u3040"
    word = rf"[{_PUNCTUATION}]?[^\s0-9{_PUNCTUATION}{cjk}]{{1,16}}"
    return re.subn(rf"{word}|[0-9]{{1,3}}|[{cjk}]{{1,3}}|[{_PUNCTUATION}]+", "", text)[1]
