"""Forms for replies that end in a keyword, and field types for JSON as models write it."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator

from swarm_tui.domain.forms import Form
from swarm_tui.text.keywords import keyword
from swarm_tui.text.markdown import literal, without_bold

T = TypeVar("T")

Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
"""Models write null for an empty text."""

Phrase = Annotated[Text, AfterValidator(without_bold)]
"""A name or a reason that is shown as plain text."""

Many = Annotated[
    tuple[T, ...],
    BeforeValidator(
        lambda value: () if value is None else (value,) if isinstance(value, str | dict) else value
    ),
]
"""Models write null for an empty list, and a lone value for a list of one."""


def keyword_form(label: str, words: Sequence[str], shortest: int = 1) -> Form[str]:
    """A reply with one line `label: WORD`. Its value is the word. The first word is the one that passes."""
    return Form(str, lambda text: keyword(text, label, words), shortest=shortest)


def text_at(data: object, key: str) -> str:
    """For a draft: the text under `key` in JSON that may be half written, safe to set into Markdown."""
    value = data.get(key) if isinstance(data, dict) else None
    return literal(str(value)) if isinstance(value, str | int) else ""


def objects_at(data: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """For a draft: the objects listed under `key` so far."""
    values = value if isinstance(value := data.get(key), list) else []
    return [entry for entry in values if isinstance(entry, dict) and entry]
