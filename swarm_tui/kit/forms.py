"""Forms for replies that end in a keyword, and field types for JSON as models write it."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BeforeValidator

from swarm_tui.domain.forms import Form
from swarm_tui.text.keywords import keyword
from swarm_tui.text.markdown import without_bold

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
