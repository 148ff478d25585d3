"""A protocol's options, described once for both its flags and its launch form."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError

from swarm_tui.domain.errors import Refused
from swarm_tui.text.phrases import suggestion
from swarm_tui.text.validation import explain


@dataclass(frozen=True)
class Flag:
    """Annotates a field of Options. The field's `description` is its help."""

    long: str | None = None
    short: str | None = None
    label: str | None = None
    """What the launch form asks."""
    suggestions: tuple[str, ...] = ()
    """Offered for a field that takes any text."""
    metavar: str | None = None
    hidden: bool = False
    """It has no flag and no line in the form."""
    is_path: bool = False
    """It names a file that preflight reads."""
    unset: str = ""
    """For a field that defaults to None: what applies then, in a few words for the launch form."""


@dataclass(frozen=True)
class OptionField:
    name: str
    flags: tuple[str, ...]
    """The long one is last."""
    label: str
    help: str
    type: type[str] | type[int] | type[float] | type[bool]
    repeatable: bool
    choices: tuple[str, ...]
    """If any, nothing else is valid."""
    suggestions: tuple[str, ...]
    default: Any
    metavar: str | None
    is_path: bool = False
    unset: str = ""


class Options(BaseModel):
    """Fields are str, int, float, bool, a Literal or a tuple of str, and all have a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @staticmethod
    def suggestion(word: str, known: Iterable[str]) -> str:
        """For a message about a misspelt value: the nearest known one in brackets, or nothing."""
        return suggestion(word, known)

    @classmethod
    def fields(cls) -> list[OptionField]:
        return [_describe(cls, name) for name in cls.model_fields if not _flag(cls, name).hidden]

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        """From flags or form fields, of which the unset ones are None or empty."""
        given = {name: value for name, value in values.items() if value not in (None, "", (), [])}
        flags = {field.name: field.flags[-1] for field in cls.fields()}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise Refused(f"{explain(error, flags, lambda name: flags.get(name, name))}.") from None


def _flag(model: type[Options], name: str) -> Flag:
    return next((each for each in model.model_fields[name].metadata if isinstance(each, Flag)), Flag())


def _describe(model: type[Options], name: str) -> OptionField:
    info = model.model_fields[name]
    flag = _flag(model, name)
    kind = _bare(info.annotation)
    repeatable = get_origin(kind) is tuple
    if repeatable:
        kind = _bare(get_args(kind)[0])
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    long = flag.long or f"--{name.replace('_', '-')}"
    return OptionField(
        name=name,
        flags=(flag.short, long) if flag.short else (long,),
        label=flag.label or name.replace("_", " ").capitalize(),
        help=info.description or "",
        type=str if choices else kind,
        repeatable=repeatable,
        choices=choices,
        suggestions=flag.suggestions,
        default=info.get_default(call_default_factory=True),
        metavar=flag.metavar,
        is_path=flag.is_path,
        unset=flag.unset,
    )


def _bare(annotation: Any) -> Any:
    """Without `| None` and `Annotated`."""
    if get_origin(annotation) in (Union, UnionType, Annotated):
        return _bare(next(each for each in get_args(annotation) if each is not NoneType))
    return annotation
