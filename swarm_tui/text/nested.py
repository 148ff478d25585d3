"""The texts inside JSON-like data."""

from collections.abc import Callable, Iterator
from typing import Any


def texts_in(value: object) -> Iterator[str]:
    """Without the keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)


def map_texts(change: Callable[[str], str], value: Any) -> Any:
    """A copy in which every text is changed, the keys too. Tuples become lists."""
    if isinstance(value, dict):
        return {map_texts(change, key): map_texts(change, inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [map_texts(change, inner) for inner in value]
    return change(value) if isinstance(value, str) else value
