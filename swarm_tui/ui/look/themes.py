"""Themes: one TOML file each, bundled or the user's own, and the one that was last chosen."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic.functional_validators import AfterValidator
from textual.color import Color, ColorParseError
from textual.theme import Theme

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.facts import Tone
from swarm_tui.host import paths
from swarm_tui.host.files import read_text, read_toml, write_atomically
from swarm_tui.text.validation import explain

DEFAULT = "dark"


def _as_hex(colour: str) -> str:
    try:
        return Color.parse(colour.strip().lower()).hex6
    except ColorParseError:
        raise ValueError(f'{colour!r} is no colour; write one such as "#7db3ff"') from None


Colour = Annotated[str, AfterValidator(_as_hex)]


class Colours(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    dark: bool
    background: Colour
    surface: Colour
    border: Colour
    foreground: Colour
    faded: Colour
    accent: Colour
    good: Colour
    warning: Colour
    bad: Colour
    seats: tuple[Colour, ...] = Field(min_length=1)
    code: str
    """A Pygments style."""

    @field_validator("code")
    @classmethod
    def _installed(cls, name: str) -> str:
        from pygments.styles import STYLE_MAP  # type: ignore[import-untyped,unused-ignore]

        if (name := name.strip().lower()) not in STYLE_MAP:
            raise ValueError(f'{name!r} is no Pygments style; name one such as "github-dark"')
        return name

    def tone(self, tone: Tone) -> str:
        return self.foreground if tone == "plain" else str(getattr(self, tone))

    def nth(self, index: int) -> str:
        return self.seats[index % len(self.seats)]

    def for_textual(self, name: str) -> Theme:
        return Theme(
            name,
            primary=self.accent,
            accent=self.accent,
            success=self.good,
            warning=self.warning,
            error=self.bad,
            foreground=self.foreground,
            background=self.background,
            surface=self.surface,
            panel=self.surface,
            dark=self.dark,
            variables={"border-blurred": self.border, "text-muted": self.faded},
        )


def load_themes() -> tuple[dict[str, Colours], list[str]]:
    """The themes by name, and what is wrong with those that could not be read."""
    bundled = {path.stem: read_toml(path) for path in sorted(paths.bundled_dir("themes").glob("*.toml"))}
    themes = {name: Colours.model_validate(values) for name, values in bundled.items()}
    problems = []
    for path in sorted(paths.user_dir("themes").glob("*.toml")):
        try:
            themes[path.stem] = _read_own(path, bundled)
        except Refused as refusal:
            problems.append(str(refusal))
    return themes, problems


def _read_own(path: Path, bundled: dict[str, dict[str, Any]]) -> Colours:
    values = read_toml(path)
    base = bundled["light" if values.get("dark") is False else DEFAULT]
    try:
        return Colours.model_validate(base | values)
    except ValidationError as error:
        raise Refused(f"The theme {path} is left out: {explain(error, Colours.model_fields)}.") from None


def remembered_theme() -> str:
    try:
        return read_text(paths.data_dir() / "theme").strip()
    except Refused:
        return DEFAULT


async def remember_theme(name: str) -> None:
    await write_atomically(paths.data_dir() / "theme", f"{name}\n")
