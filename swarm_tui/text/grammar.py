"""Pieces of GBNF. A small model cannot keep to a length or a form when it is only asked to."""

import json
from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

# A full stop inside a word, as in auth.ts or 1.5, does not end a sentence. Reaching the bound on its
# length cuts it in half, so the bound is far off: it is there to end a model that has begun to loop.
# A sentence starts with a capital, or beyond ASCII, so that it cannot open a code fence.
_RULES = r"""
letter ::= [^\x00-\x1f.!?#<>*]
rest ::= letter{12} (letter | "." [a-z0-9]){0,300} [.!?]
sentence ::= [^\x00-\x40\x5b-\x7f] rest
word ::= [^\x00-\x20\x7f"\\.!?:;#<>*{}\[\]]{1,24}
"""

_COMMA = ' ", " '

TOKENS_A_SENTENCE = 160
"""Room for a sentence that runs to its bound."""


class Piece(str):
    """GBNF, as opposed to the very words of a reply."""


SENTENCE = Piece("sentence")
REST = Piece("rest")
"""The remainder of a sentence whose first words are given."""


def grammar(*parts: str | tuple[str, ...]) -> str:
    """The whole reply, for a Prompt. Its parts are those of `prose`."""
    return f"root ::= {prose(*parts)}{_RULES}"


def prose(*parts: str | tuple[str, ...]) -> Piece:
    """One after the other. A text stands for itself, and a tuple for any one of its members."""
    return Piece(" ".join(_prose(part) for part in parts if part))


def json_of(model: type[BaseModel], /, *endings: dict[str, Any], **narrowed: Any) -> Piece:
    """One `model` as JSON on one line: the keys that are given, in that order, then those that it requires.

    `...` takes what the model's field allows: any member of a Literal, a phrase, or a list of one. A text
    or a number stands for itself, a tuple for any one of its members, a list for just those items, and a
    dict narrows the field's own model. None leaves a key out, and a key that the model lacks gives the
    writer room to think. Where keys depend on one another, the object ends with any one of `endings`.
    """
    fields = model.model_fields
    kinds = {key: field.annotation for key, field in fields.items()}

    def pairs(values: dict[str, Any]) -> list[str]:
        kept = {key: _json(value, kinds.get(key, str)) for key, value in values.items() if value is not None}
        return [f"{_literal(f'{_literal(key)}: ')} {piece}" for key, piece in kept.items()]

    given = {key for values in (narrowed, *endings) for key in values}
    members = pairs(narrowed | {key: ... for key in fields if fields[key].is_required() and key not in given})
    if endings:
        members.append(_either(_COMMA.join(pairs(ending)) for ending in endings))
    return Piece(f'"{{" {_COMMA.join(members)} "}}"')


def _prose(part: str | tuple[str, ...]) -> str:
    if isinstance(part, tuple):
        return _either(map(_prose, part))
    return part if isinstance(part, Piece) else _literal(part)


def _json(value: Any, kind: Any) -> str:
    if isinstance(value, Piece):
        return value
    if isinstance(value, tuple):
        return _either(_json(choice, kind) for choice in value)
    if isinstance(value, str | int):
        return _literal(json.dumps(value, ensure_ascii=False))
    origin, inner = get_origin(kind), get_args(kind)
    if origin is Literal:
        return _json(inner, kind)
    if origin in (tuple, list):
        items = (_json(item, inner[0]) for item in ([...] if value is ... else value))
        return f'"[" {_COMMA.join(items)} "]"'
    if origin:  # Annotated, or optional
        return _json(value, inner[0])
    if issubclass(kind, BaseModel):
        return json_of(kind, **({} if value is ... else value))
    if kind is not str or value is not ...:
        raise TypeError(f"no grammar follows from {value!r} for a field of type {kind.__name__}")
    return json_words(40, least=3)


def more_sentences(least: int, most: int) -> Piece:
    return Piece(f'(" " sentence){{{least},{most}}}')


def json_words(most: int, opening: str = "", least: int = 1) -> Piece:
    """A JSON string of one phrase, which cannot be a bare id. It is cut off at `most` words: leave room."""
    start = _literal(_literal(opening)[:-1])
    return Piece(f'{start} ([a-zA-Z]{{2}} word? | [AIa]) (" " word){{{least - 1},{most - 1}}} "."? "\\""')


def _literal(words: str) -> str:
    return json.dumps(words, ensure_ascii=False)


def _either(pieces: Iterable[str]) -> str:
    return f"({' | '.join(pieces)})"
