"""The active key bindings: the defaults, overridden by the config's [keys] table."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

from textual.events import Key
from textual.keys import Keys

from swarm_tui.domain.errors import Refused
from swarm_tui.host.files import read_toml
from swarm_tui.host.paths import config_file
from swarm_tui.text.phrases import suggestion
from swarm_tui.ui.actions import ACTIONS, PROTOCOLS_OWN, SCREEN_GROUPS, Action

_NAMES = {key.value for key in Keys} | {"space"}
_SHOWN = {
    "escape": "esc",
    "pagedown": "pgdn",
    "pageup": "pgup",
    "left": "←",
    "right": "→",
    "up": "↑",
    "down": "↓",
}


class Keymap:
    """An invalid remapping is reported in `problems`, and that action keeps its default keys."""

    def __init__(self, wanted: Mapping[str, str]) -> None:
        self.problems: list[str] = []
        self._changed: dict[str, tuple[str, ...]] = {}
        known = [action.id for action in ACTIONS]
        for id, text in wanted.items():
            keys = tuple(key if len(key) == 1 else key.lower() for key in text.split())
            keys = tuple("escape" if key == "esc" else key for key in keys)
            if id not in known and not id.startswith(PROTOCOLS_OWN):
                self.problems.append(f"[keys] has no action {id!r}{suggestion(id, known)}; ? lists them.")
            elif not keys or not all(map(_is_key, keys)):
                self.problems.append(f'[keys] {id}: {text!r} is no key; write one such as "x" or "ctrl+x".')
            else:
                self._changed[id] = keys
        while clash := self._first_clash():
            loser, holder, key = clash
            del self._changed[loser]
            self.problems.append(f"[keys] {loser}: {key!r} is already the key of {holder}; choose another.")

    def bound(self, action: Action) -> Action:
        return replace(action, keys=self._changed[action.id]) if action.id in self._changed else action

    def of_screen(self, screen: str) -> list[Action]:
        return [self.bound(action) for action in ACTIONS if action.group in SCREEN_GROUPS[screen]]

    def keys(self, id: str) -> tuple[str, ...]:
        return next(self.bound(action).keys for action in ACTIONS if action.id == id)

    def shown(self, id: str) -> str:
        return key_label(self.keys(id)[0])

    def _first_clash(self) -> tuple[str, str, str] | None:
        for screen in SCREEN_GROUPS:
            keys = {action.id: action.keys for action in self.of_screen(screen)}
            acts = {id: each for id, each in self._changed.items() if id.startswith(PROTOCOLS_OWN)}
            for (one, ones), (other, others) in combinations(
                (keys | acts if screen == "run" else keys).items(), 2
            ):
                if shared := set(ones) & set(others):
                    loser, holder = (other, one) if other in self._changed else (one, other)
                    return loser, holder, min(shared)
        return None


def configured_keys() -> dict[str, str]:
    """The config's [keys] table.

    Config errors are ignored here: saved runs must still open, and home reports them.
    """
    try:
        table = read_toml(config_file()).get("keys")
    except Refused:
        return {}
    return {id: str(keys) for id, keys in table.items()} if isinstance(table, dict) else {}


def pressed(event: Key) -> str:
    """The name of the pressed key, as it is written in the config."""
    typed = event.is_printable and event.key != "space" and not event.key.startswith(("alt+", "ctrl+"))
    return event.character if typed and event.character else event.key


def key_label(key: str) -> str:
    return _SHOWN.get(key, key).replace("ctrl+", "^")


def _is_key(key: str) -> bool:
    return len(key) == 1 or key in _NAMES or (key.startswith("alt+") and len(key) == len("alt+x"))
