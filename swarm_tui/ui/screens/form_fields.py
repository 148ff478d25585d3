"""One labelled line of the launch form."""

from collections.abc import Sequence
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Label

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.options import OptionField
from swarm_tui.text.plain import one_line
from swarm_tui.ui.widgets.fields import Offers, SuggestingInput

_YES, _NO = "yes", "no"


class FormLine(Horizontal):
    def __init__(
        self, key: str, label: str, help: str, entry: SuggestingInput, offered: Sequence[str] = ()
    ) -> None:
        super().__init__(classes="" if entry.placeholder.startswith("(") else "has-default")
        self.key, self.label, self.entry, self.offered = key, one_line(label), entry, offered
        self.help = one_line(help) + f" Put {entry.separator} between several." * bool(entry.separator)

    def compose(self) -> ComposeResult:
        yield Label(self.label, markup=False)
        yield self.entry


class OptionLine(FormLine):
    def __init__(self, field: OptionField, given: Any) -> None:
        self.field = field
        offered = (_YES, _NO) if field.type is bool else tuple(map(str, field.choices or field.suggestions))
        default = as_field_text(field.default)
        hint = field.unset or ("not set; ↑↓ suggest" if offered else "not set")
        entry = SuggestingInput(
            as_field_text(given), matching_offers(offered), ";" * field.repeatable, default or as_hint(hint)
        )
        super().__init__(field.name, field.label, field.help, entry, offered)

    @property
    def value(self) -> Any:
        values = self.entry.values
        if self.field.repeatable:
            return tuple(values)
        if self.field.choices and values:
            if values[0].lower() not in (choices := {str(each).lower(): each for each in self.field.choices}):
                raise Refused(f"{self.label}: {values[0]!r} is not one of {', '.join(choices)}.")
            return choices[values[0].lower()]
        return values[0] if values else None


def as_hint(text: str) -> str:
    """A placeholder that is no value. Brackets tell it from a default where there is no colour."""
    return f"({text})"


def matching_offers(values: Sequence[str]) -> Offers:
    """Offer the values that start with the typed text, or all of them if it equals one or matches none."""
    return lambda typed: [each for each in values if each.startswith(typed) and typed not in values] or values


def as_field_text(value: Any, separator: str = ";") -> str:
    if isinstance(value, bool):
        return _YES if value else _NO
    if isinstance(value, tuple | list):
        return f"{separator} ".join(map(str, value))
    return "" if value is None else str(value)
