"""Small modal dialogs. Esc always cancels, with the result None."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from rich.text import Text
from textual import events, getters
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from swarm_tui.domain.errors import Refused
from swarm_tui.text.plain import one_line, plain
from swarm_tui.ui.keymap import pressed
from swarm_tui.ui.shell import Shell

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    app = getters.app(Shell)

    def __init__(self, heading: str, hint: str) -> None:
        super().__init__()
        self._heading, self.hint = heading, hint

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title, box.border_subtitle = Content(one_line(self._heading)), Content(self.hint)
            yield from self.body()
            yield Static(classes="refusal", markup=False)

    def on_mount(self) -> None:
        self.set_focus(next(iter(self.query("Input, TextBox, VerticalScroll")), None))

    def answer(self, value: T | None) -> None:
        if self.is_active:
            self.dismiss(value)

    def submit(self, send: Callable[[], object], value: T) -> None:
        """Answer with `value`, unless `send` raises Refused. The dialog then stays open, and says why."""
        if not self.is_active:
            return
        try:
            send()
        except Refused as refusal:
            line = self.query_one(".refusal", Static)
            line.update(plain(str(refusal)))
            line.display = True
        else:
            self.answer(value)

    def take_key(self, event: events.Key) -> bool:
        if backs_out := event.key in ("escape", "ctrl+c"):
            self.answer(None)
        return backs_out


class Confirm(Dialog[bool]):
    def __init__(self, heading: str, text: str, verb: str) -> None:
        super().__init__(heading, f"y or enter {verb} · n or esc stay")
        self._text = text
        self._yes = ("y", "enter", *("q", "ctrl+c") * (verb == "quit"))

    def body(self) -> ComposeResult:
        yield Static(self._text, markup=False)

    def take_key(self, event: events.Key) -> bool:
        if event.key in ("y", "enter", "q", "ctrl+c", "n", "escape"):
            self.answer(event.key in self._yes or None)
        return True


class TextDialog(Dialog[None]):
    """A dialog that only shows text."""

    def __init__(self, heading: str, text: Text) -> None:
        super().__init__(heading, "↑↓ scroll · esc close")
        self._text = text

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(self._text)

    def take_key(self, event: events.Key) -> bool:
        if pressed(event) in ("j", "k"):
            self.query_one(VerticalScroll).scroll_relative(y=1 if event.key == "j" else -1, animate=False)
        elif pressed(event) in ("q", "?", "enter"):
            self.answer(None)
            return True
        return super().take_key(event)


@dataclass(frozen=True)
class Choice:
    value: str
    text: str
    aside: str = ""
