"""Errors that the user can act on."""

from collections.abc import Iterable


class Refused(Exception):
    """Bad usage, config or preflight. Its message is one sentence with the cause and the cure."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """` (did you mean …?)` when one of `known` is near `word`, else nothing."""
    from difflib import get_close_matches

    by_fold = {name.casefold(): name for name in known}
    near = get_close_matches(word.casefold().strip(), by_fold, n=1)
    return f" (did you mean {by_fold[near[0]]!r}?)" if near else ""
