"""Finds the passages of a text that earlier texts already hold, in time linear in its length."""

import re
from typing import Generic, NamedTuple, TypeVar

Name = TypeVar("Name")

SHORTEST = 64
"""A shorter passage takes about as much room as a reference to it."""

# A place is looked up by the characters that follow it. The wide window is for repetitive text.
_WIDE = 1024
# Only one place in so many characters is indexed. A match that is found there is then extended backwards.
_INDEX_SPACING = 96
# Passages start at words. Far from the last match, as in a long new file, only line starts are tried.
_WORDS_WITHIN = 32_768
_WORD_START = re.compile(r'[\s"。，]+')
_LINE_START = re.compile(r"\n+")


class Repeat(NamedTuple, Generic[Name]):
    start: int
    """Where it starts in the new text."""
    length: int
    source: Name
    source_start: int


class RepeatFinder(Generic[Name]):
    def __init__(self) -> None:
        self._places: dict[int, tuple[Name, str, int]] = {}

    def add(self, name: Name, text: str) -> list[Repeat[Name]]:
        """The repeats in `text`, in order and without overlap. Later texts can then repeat it in turn."""
        repeats: list[Repeat[Name]] = []
        to_index: list[int] = []
        position = covered = 0
        while position <= len(text) - SHORTEST:
            if not to_index or position - to_index[-1] >= _INDEX_SPACING:
                to_index.append(position)
            known = hash(text[position : position + SHORTEST]) in self._places
            if known and (repeat := self._repeat_at(text, position, covered)):
                repeats.append(repeat)
                position = covered = repeat.start + repeat.length
                continue
            boundary = _WORD_START if position - covered < _WORDS_WITHIN else _LINE_START
            if not (found := boundary.search(text, position)):
                break
            position = found.end()
        for position in to_index:
            place = (name, text, position)
            self._places.setdefault(hash(text[position : position + SHORTEST]), place)
            self._places.setdefault(hash(text[position : position + _WIDE]), place)
        return repeats

    def _repeat_at(self, text: str, position: int, covered: int) -> Repeat[Name] | None:
        name, source, at = (
            self._places.get(hash(text[position : position + _WIDE]))
            or self._places[hash(text[position : position + SHORTEST])]
        )
        ahead = _shared_length(text, position, source, at, min(len(text) - position, len(source) - at))
        if ahead < SHORTEST:  # only the hashes were equal
            return None
        room = min(position - covered, at)
        before, source_before = text[position - room : position][::-1], source[at - room : at][::-1]
        behind = _shared_length(before, 0, source_before, 0, room)
        return Repeat(position - behind, behind + ahead, name, at - behind)


def _shared_length(one: str, one_start: int, other: str, other_start: int, most: int) -> int:
    """For how many characters the two agree. Whole blocks are compared, as that is far quicker."""
    length, block = 0, SHORTEST
    while block := min(block, most - length):
        if one.startswith(other[other_start + length : other_start + length + block], one_start + length):
            length, block = length + block, block * 2
        else:
            most, block = length + block - 1, block // 2
    return length
