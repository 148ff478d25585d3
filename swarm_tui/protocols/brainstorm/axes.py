"""The roster: each axis is a quality, with the persona who wants nothing else."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import model_validator

from swarm_tui.kit import Malformed, Record, one_line
from swarm_tui.protocols.brainstorm.options import FEWEST_AXES, MOST_AXES

_ID_CHARS, _NAME_CHARS = 24, 60
LINE = "id | quality | persona | background"


class Axis(Record):
    id: str
    quality: str
    persona: str
    background: str

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        said = {key: value for key, value in data.items() if isinstance(value, str)}
        names = {key: one_line(said[key], _NAME_CHARS) for key in ("quality", "persona") if key in said}
        id = axis_id(said.get("id", "")) or axis_id(said.get("quality", ""))
        return {**names, "id": id, "background": one_line(said.get("background", ""))}


def axis_id(text: str) -> str:
    """It goes into step keys and a node's environment, whatever a model made of it."""
    return re.sub(r"[^\w]+", "-", text.lower())[:_ID_CHARS].strip("-")


def check_axes(axes: Sequence[Axis], wanted: int | None = None) -> None:
    if not (len(axes) == wanted if wanted else FEWEST_AXES <= len(axes) <= MOST_AXES):
        raise Malformed(f"there must be {wanted or f'{FEWEST_AXES} to {MOST_AXES}'} axes, not {len(axes)}")
    for index, axis in enumerate(axes):
        if not (axis.id and axis.quality and axis.persona):
            raise Malformed(f"axis {index + 1} needs an id, a quality and a persona")
        for other in axes[:index]:
            if axis.id == other.id or axis.quality.casefold() == other.quality.casefold():
                same = axis.id if axis.id == other.id else axis.quality
                raise Malformed(f"two axes are both {same!r}, and each must be a different quality")


def roster_line(axes: Sequence[Axis]) -> str:
    return "AXES: " + " · ".join(f"{axis.quality}⟨{axis.persona}⟩" for axis in axes)


def as_text(axes: Sequence[Axis]) -> str:
    """For the user to edit."""
    rows = ((axis.id, axis.quality, axis.persona, axis.background) for axis in axes)
    return "\n".join(" | ".join(cell.replace("|", "/") for cell in row) for row in rows)


def from_text(text: str) -> tuple[Axis, ...]:
    axes = []
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip():
            cells = [cell.strip() for cell in line.split("|", 3)]
            if len(cells) < 3:
                raise Malformed(f"line {number} must read: {LINE}")
            axes.append(Axis.model_validate(dict(zip(Axis.model_fields, cells, strict=False))))
    check_axes(axes)
    return tuple(axes)
