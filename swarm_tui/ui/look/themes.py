"""Themes: one TOML file each, bundled or the user's own, and the one that was last chosen.

They are checked without pydantic, which the first frame does not load.
"""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pygments.styles import STYLE_MAP  # type: ignore[import-untyped,unused-ignore]
from textual.color import Color, ColorParseError
from textual.theme import Theme

from swarm_tui.domain.errors import Refused
from swarm_tui.host import paths
from swarm_tui.host.files import read_text, read_toml, write_atomically
from swarm_tui.text.phrases import suggestion

if TYPE_CHECKING:
    from swarm_tui.domain.facts import Tone

DEFAULT = "dark"


class Colours(NamedTuple):
    dark: bool
    background: str
    surface: str
    border: str
    foreground: str
    faded: str
    accent: str
    good: str
    warning: str
    bad: str
    seats: tuple[str, ...]
    code: str
    """A Pygments style."""

    def tone(self, tone: "Tone") -> str:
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
    themes = {name: _colours(values, path=name) for name, values in bundled.items()}
    problems = []
    for path in sorted(paths.user_dir("themes").glob("*.toml")):
        try:
            values = read_toml(path)
            base = bundled["light" if values.get("dark") is False else DEFAULT]
            themes[path.stem] = _colours(base | values, path)
        except Refused as refusal:
            problems.append(str(refusal))
    return themes, problems


def _colours(values: dict[str, Any], path: Path | str) -> Colours:
    try:
        return Colours(**{key: _checked(key, value) for key, value in values.items()})
    except ValueError as error:
        raise Refused(f"The theme {path} is left out: {error}.") from None


def _checked(key: str, value: Any) -> Any:
    if key not in Colours._fields:
        raise ValueError(f"unknown key {key!r}{suggestion(key, Colours._fields)}")
    if key == "dark":
        if not isinstance(value, bool):
            raise ValueError(f"dark should be true or false, not {value!r}")
        return value
    if key == "seats":
        if not value or not isinstance(value, list):
            raise ValueError(f"seats should be a list of one or more colours, not {value!r}")
        return tuple(_as_hex(key, colour) for colour in value)
    if key == "code":
        style = str(value).strip().lower()
        if style not in STYLE_MAP:
            raise ValueError(f'code: {value!r} is no Pygments style; name one such as "github-dark"')
        return style
    return _as_hex(key, value)


def _as_hex(key: str, colour: object) -> str:
    with suppress(ColorParseError):
        return Color.parse(str(colour).strip().lower()).hex6
    raise ValueError(f'{key}: {colour!r} is no colour; write one such as "#7db3ff"')


def remembered_theme() -> str:
    try:
        return read_text(paths.data_dir() / "theme").strip()
    except Refused:
        return DEFAULT


async def remember_theme(name: str) -> None:
    await write_atomically(paths.data_dir() / "theme", f"{name}\n")
