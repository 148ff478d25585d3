"""The run screen: it paces the drawing, and routes each action to the panes or to the run."""

import time

from textual import on
from textual.app import ComposeResult
from textual.timer import Timer

from swarm_tui.domain.steering import ActKind
from swarm_tui.ui.actions import ACT_PREFIX, ACTIONS, Action, act_action
from swarm_tui.ui.run.browsing import Browsing
from swarm_tui.ui.run.panes import Panes
from swarm_tui.ui.run.status import Status
from swarm_tui.ui.run.steering import Steering
from swarm_tui.ui.source import Source
from swarm_tui.ui.widgets.action_screen import ActionScreen
from swarm_tui.ui.widgets.footer import KeyFooter
from swarm_tui.ui.widgets.lines import Rows

_FRAME_SECONDS, _LONGEST_REST_SECONDS = 0.15, 0.3
_REST_PER_WORK = 20
"""After a slow frame the screen rests this many times as long, and leaves the cores to the models."""
_STEERING = {action.id for action in ACTIONS if action.group == "Steer"}


class RunScreen(ActionScreen):
    KIND = "run"
    AUTO_FOCUS = ""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self.source = source
        self.status, self.panes = Status(), Panes()
        self._steering = Steering(self.app, source, self.panes)
        self._browsing = Browsing(self.app, source, self.panes)
        self._acts: dict[str, ActKind] = {
            ACT_PREFIX + kind.kind: kind for kind in source.state.start.act_kinds
        }
        self._actions = [*(self.app.keymap.bound(act_action(kind)) for kind in self._acts.values())]
        self._actions += super().actions()
        self._due, self._next_frame, self._rest = False, 0.0, _FRAME_SECONDS
        self._clock: Timer | None = None
        self._rung_for: object = source.state.ended

    def compose(self) -> ComposeResult:
        yield self.status
        yield self.panes
        yield KeyFooter(self.perform)

    def on_mount(self) -> None:
        self.set_focus(self.panes.reader.page if self.source.state.ended else self.panes.roster)
        self._clock = self.set_interval(1, self._changed, pause=True)
        self.source.watchers.append(self._changed)

    def on_unmount(self) -> None:
        self.source.watchers.remove(self._changed)

    def _changed(self) -> None:
        """Called for every chunk, so it only books a frame."""
        if not self._due:
            self._due = True
            self.call_later(self.set_timer, max(0.01, self._next_frame - time.monotonic()), self._frame)

    def _frame(self) -> None:
        self._due, began = False, time.thread_time()
        self._next_frame = time.monotonic() + self._rest
        if self.source.catch_up():
            self._changed()
        self.redraw()
        self.call_after_refresh(self._pace, began)

    def _pace(self, began: float) -> None:
        rest = _REST_PER_WORK * (time.thread_time() - began)
        self._rest = min(_LONGEST_REST_SECONDS, max(_FRAME_SECONDS, rest))

    def redraw(self) -> None:
        if not (self.is_current and self.panes.size.width):
            return
        source = self.source
        self._call_user()
        self.status.draw(source, self.size.width)
        self.panes.draw(source)
        super().redraw()
        if self._clock:
            waiting = any(stream.phase != "held" for stream in source.streams.values())
            (self._clock.resume if waiting else self._clock.pause)()

    def _call_user(self) -> None:
        state = self.source.state
        if self.source.warnings:
            self.app.warn("\n".join(self.source.warnings))
            self.source.warnings.clear()
        if (cause := state.ended or state.hold) and cause is not self._rung_for:
            self._rung_for = cause
            if not state.hold or state.hold.cause != "interrupt":
                self.app.bell()
            if state.ended and self.panes.reader.opened is None and self.panes.current == "roster":
                self.set_focus(self.panes.reader.page)

    @on(Rows.Moved)
    def _follow_cursor(self) -> None:
        if self._browsing.follow_cursor():
            self.redraw()

    def actions(self) -> list[Action]:
        return self._actions

    def keyed_actions(self) -> list[Action]:
        """The acts of the pane in focus come first, and the others last, where they only say why not."""
        here = self.panes.current
        return sorted(
            self._actions, key=lambda each: self._acts[each.id].pane != here if each.id in self._acts else 0.5
        )

    def why_not(self, id: str) -> str | None:
        if kind := self._acts.get(id):
            go_there = (
                f"To {kind.label.lower()}, go to the {kind.pane} with {self.app.keymap.shown(kind.pane)}."
            )
            return self._steering.why_not(id, kind) if self.panes.current == kind.pane else go_there
        return self._steering.why_not(id) if id in _STEERING else self._browsing.why_not(id)

    def label(self, action: Action) -> str:
        state = self.source.state
        return {
            "pause": "continue" if state.hold or state.pausing else action.label,
            "step": "run free" if state.stepping else action.label,
            "zoom": "unzoom" if self.panes.zoomed else action.label,
            "back": action.label if self._browsing.can_back_out else "home",
        }.get(action.id, action.label)

    def carry_out(self, id: str) -> None:
        if id in self._acts:
            self._steering.act(self._acts[id])
        else:
            name = f"do_{id}"
            getattr(
                next(each for each in (self._steering, self._browsing, self) if hasattr(each, name)), name
            )()
