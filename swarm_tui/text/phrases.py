"""Small phrases that messages share."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

_MOST_NAMES = 12


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str]) -> str:
    """Joined by commas. A long list ends with how many more there are."""
    more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more


def suggestion(word: str, known: Iterable[str]) -> str:
    """` (did you mean …?)` when one of `known` is near `word`, else nothing."""
    by_fold = {name.casefold(): name for name in known}
    near = get_close_matches(word.casefold().strip(), by_fold, n=1)
    return f" (did you mean {by_fold[near[0]]!r}?)" if near else ""


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"
