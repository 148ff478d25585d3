"""swarm-tui personas"""

from collections.abc import Iterable

import click

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.persona import Persona
from swarm_tui.host.personas import load_personas
from swarm_tui.text.phrases import suggestion

_folder = click.option(
    "--personas",
    "folder",
    metavar="DIR",
    help="Look in this folder alone.",
    expose_value=False,
    callback=lambda context, _, folder: folder and context.meta.update(personas=folder),
)


@click.group("personas", invoke_without_command=True)
@_folder
@click.pass_context
def command(context: click.Context) -> None:
    """List and read the personas that a swarm seats."""
    if not context.invoked_subcommand:
        _list(_all())


@command.command("list")
@_folder
def list_all() -> None:
    """Every persona, by group."""
    _list(_all())


@command.command()
@click.argument("word")
@_folder
def search(word: str) -> None:
    """Those whose front matter or prompt holds WORD."""
    _list(each for each in _all() if word.casefold() in f"{each.front_matter}\n{each.prompt}".casefold())


@command.command()
@click.argument("name")
@_folder
def prompt(name: str) -> None:
    """The prompt of NAME, which is an id or a display name."""
    print(_one(name).prompt)


@command.command()
@click.argument("name")
@_folder
def frontmatter(name: str) -> None:
    """The front matter of NAME."""
    print(_one(name).front_matter)


@command.command("by-group")
@click.argument("group")
@_folder
def by_group(group: str) -> None:
    """Those of one group."""
    personas = _all()
    if not (found := [persona for persona in personas if persona.is_in(group)]):
        groups = ", ".join(sorted({each.group for each in personas}))
        raise Refused(f"There is no group {group!r}; the groups are {groups}.")
    _list(found)


@command.command("by-tag")
@click.argument("tag")
@_folder
def by_tag(tag: str) -> None:
    """Those with one tag."""
    _list(persona for persona in _all() if persona.has_tag(tag))


@command.command()
@_folder
def count() -> None:
    """How many there are."""
    print(len(_all()))


def _all() -> list[Persona]:
    return load_personas(click.get_current_context().meta.get("personas"))


def _one(name: str) -> Persona:
    personas = _all()
    if not (found := [persona for persona in personas if persona.is_named(name)]):
        hint = suggestion(name, (each.id for each in personas))
        raise Refused(f"There is no persona {name!r}{hint}; see swarm-tui personas list.")
    for other in found[1:]:
        click.echo(f"This is the one in {found[0].group}; there is also {other.group}/{other.id}.", err=True)
    return found[0]


def _list(personas: Iterable[Persona]) -> None:
    rows = sorted((each.group, each.id, each.description or each.name) for each in personas)
    group_width, id_width = (max((len(row[column]) for row in rows), default=0) for column in (0, 1))
    for group, persona_id, description in rows:
        print(f"{group:{group_width}}  {persona_id:{id_width}}  {description}")
