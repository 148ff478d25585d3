"""Pydantic's errors as one plain sentence."""

from collections.abc import Callable, Iterable

from pydantic import ValidationError

from swarm_tui.text.phrases import suggestion

_MOST_PROBLEMS = 3
_LONGEST_VALUE = 60


def explain(error: ValidationError, known_keys: Iterable[str] = (), name: Callable[[str], str] = str) -> str:
    """What is wrong, field by field. `name` turns a field into what the user calls it."""
    problems = []
    for problem in error.errors(include_url=False)[:_MOST_PROBLEMS]:
        place = [str(part) for part in problem["loc"]]
        where = ".".join([name(place[0]), *place[1:]]) if place else ""
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            problems.append(f"unknown key {where!r}{suggestion(place[-1], known_keys)}")
        elif problem["type"] == "missing":
            problems.append(f"{where} is missing")
        elif message.startswith("Input should"):
            wanted = message.removeprefix("Input ")
            problems.append(f"{where or 'the value'} {wanted}, not {_short(problem['input'])}")
        else:
            problems.append(f"{where}: {message}" if where else message)
    return "; ".join(problems)


def _short(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
