"""A persona: who a model is asked to be."""

from collections.abc import Sequence

from swarm_tui.domain.record import Record


class Persona(Record):
    id: str
    name: str
    group: str
    domain: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    prompt: str
    front_matter: str = ""


def same_name(one: str, other: str) -> bool:
    """Whatever the letter case, and whether words are joined by spaces, dashes or underscores."""
    return _words(one) == _words(other)


def named(personas: Sequence[Persona], name: str) -> list[Persona]:
    """`name` is an id or a display name, with or without its group and a slash before it."""
    return [
        persona
        for persona in personas
        if any(same_name(name, each) for each in (persona.id, persona.name, f"{persona.group}/{persona.id}"))
    ]


def _words(name: str) -> list[str]:
    return name.casefold().replace("-", " ").replace("_", " ").split()
