"""A persona: who a model is asked to be."""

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

    def is_named(self, name: str) -> bool:
        """`name` is an id or a display name, or the id with its group and a slash before it."""
        return _words(name) in map(_words, (self.id, self.name, f"{self.group}/{self.id}"))

    def is_in(self, group: str) -> bool:
        return _words(group) == _words(self.group)

    def has_tag(self, tag: str) -> bool:
        return _words(tag) in map(_words, self.tags)


def _words(name: str) -> list[str]:
    """Names match whatever their letter case, and whether spaces, dashes or underscores join their words."""
    return name.casefold().replace("-", " ").replace("_", " ").split()
