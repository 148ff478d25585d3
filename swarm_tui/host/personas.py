"""Persona files: YAML front matter, then a prompt."""

import os
from pathlib import Path
from typing import Any

from swarm_tui import limits
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.persona import Persona
from swarm_tui.host.files import read_text, too_deep
from swarm_tui.host.paths import bundled_dir, user_dir
from swarm_tui.text.plain import one_line, plain

_RULE = "---"


def load_personas(folder: str | None = None) -> list[Persona]:
    """Those in `folder` alone. By default the user's, then the bundled ones that they do not replace."""
    if folder is None:
        roots = [user_dir("personas"), bundled_dir("references") / "personas"]
    elif os.path.isdir(root := Path(os.path.expanduser(folder))):
        roots = [root]
    else:
        raise Refused(f"--personas needs a folder, and {folder!r} is none; check the path.")
    found: dict[tuple[str, str], Persona] = {}
    for root in roots:
        for path in sorted(root.rglob("*.[mM][dD]")):
            hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
            if not hidden and path.stem.lower() != "readme":
                persona = read_persona(path)
                found.setdefault((persona.group.casefold(), persona.id.casefold()), persona)
    return list(found.values())


def read_persona(path: Path) -> Persona:
    lines = plain(read_text(path)).split("\n")
    marks = [number for number, line in enumerate(lines) if line.strip() == _RULE]
    first = next((number for number, line in enumerate(lines) if line.strip()), 0)
    if len(marks) < 2 or marks[0] != first:
        raise Refused(f"{path}, line {first + 1}: a persona starts with front matter between two --- lines.")
    front_matter = "\n".join(lines[first + 1 : marks[1]])
    keys = _read_front_matter(front_matter, path, first + 1)
    prompt = "\n".join(line.rstrip() for line in lines[marks[1] + 1 :]).strip().removesuffix(_RULE).strip()
    if not prompt:
        raise Refused(
            f"{path}, line {marks[1] + 2}: the persona has no prompt; write it below the front matter."
        )

    def words(key: str) -> list[str]:
        value = keys.get(key, [])
        values = value if isinstance(value, list) else [value]
        if not all(isinstance(each, str) for each in values):
            raise Refused(f"{path}: {key} has to be text, or a list of text; put it in quotes.")
        return [text for each in values if (text := one_line(each))]

    persona_id = " ".join(words("id")) or path.stem
    return Persona(
        id=persona_id,
        name=" ".join(words("name")) or persona_id,
        group=" ".join(words("group")) or path.parent.name,
        domain=", ".join(words("domain")),
        description=" ".join(words("description")),
        tags=tuple(tag.strip() for each in words("tags") for tag in each.split(",") if tag.strip()),
        prompt=prompt,
        front_matter=front_matter.strip(),
    )


def _read_front_matter(text: str, path: Path, lines_before: int) -> dict[str, Any]:
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # makes nothing but text, lists and tables
    try:
        depth = 0
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.NESTING:
                raise too_deep(path)
        keys = yaml.load(text, loader) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = lines_before + 1 + (mark.line if mark else 0)
        problem = getattr(error, "problem", "it cannot be read")
        raise Refused(
            f"{path}, line {line}: the front matter is not valid YAML ({problem}); mend it."
        ) from None
    if not isinstance(keys, dict):
        raise Refused(f"{path}, line {lines_before + 1}: the front matter has to be lines of `key: value`.")
    return {key.strip().lower(): value for key, value in keys.items()}
