"""The launch form, made from any protocol's options."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from textual import events, on, work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Button, Input, Static, TextArea

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import OnProgress
from swarm_tui.domain.plain import one_line
from swarm_tui.domain.protocol import Protocol
from swarm_tui.domain.usage import dollars
from swarm_tui.engine.session import Session
from swarm_tui.launch.config import load_config
from swarm_tui.launch.context import STDIN
from swarm_tui.launch.plan import Plan, plan_run
from swarm_tui.launch.roster import LOCAL
from swarm_tui.launch.running import start_run
from swarm_tui.launch.wishes import Wishes
from swarm_tui.ui.actions import Action
from swarm_tui.ui.screens.form_fields import FormLine, OptionLine, among
from swarm_tui.ui.source import Source
from swarm_tui.ui.widgets.action_screen import ActionScreen
from swarm_tui.ui.widgets.dialogs import Confirm
from swarm_tui.ui.widgets.fields import Choosing, Writing, path_offers
from swarm_tui.ui.widgets.footer import KeyFooter
from swarm_tui.ui.widgets.preparing import Preparing

_TYPING_PAUSE_SECONDS = 0.25


class FormScreen(ActionScreen):
    KIND = "form"
    AUTO_FOCUS = "Writing"

    def __init__(
        self, protocol: Protocol[Any], values: Mapping[str, Any] | None = None, wishes: Wishes | None = None
    ) -> None:
        super().__init__()
        self._protocol, self._wishes = protocol, wishes or Wishes()
        self._question = Writing(placeholder=f"Type or paste your {protocol.subject}")
        self._options = [
            OptionLine(each, (values or {}).get(each.name)) for each in protocol.options.fields()
        ]
        self._help, self._outlook = Static(id="help", classes="aside"), Static(id="forecast")
        known = [LOCAL]
        with suppress(Refused):  # the forecast says what is wrong
            known = [*load_config().nodes, LOCAL]
        self._seated = Choosing(
            ", ".join(self._wishes.nodes), among(known), ",", "up to three, of different makers"
        )
        self._context_paths = Choosing("; ".join(self._wishes.context), path_offers, ";", "none")
        self._lone = Choosing("yes" * self._wishes.allow_one_family, among(("yes", "no")), placeholder="no")
        self._lines = [
            *self._options,
            FormLine("nodes", "Nodes", "The nodes to seat, in order.", self._seated, known),
            FormLine(
                "context", "Context", "Files, folders or globs. → and ↑↓ complete.", self._context_paths
            ),
        ]
        if protocol.needs_two_families:
            about = "Go on with nodes of a single maker, at reduced confidence."
            self._lines.append(FormLine("lone", "Allow one family", about, self._lone, ("yes", "no")))

    def compose(self) -> ComposeResult:
        about = (f"  {one_line(self._protocol.summary)}", "not bold $text-muted")
        yield Static(Content.assemble(f"New {self._protocol.name}", about), classes="title")
        self._question.border_title = Content(self._protocol.subject.capitalize())
        yield self._question
        with VerticalScroll(id="fields", can_focus=False):
            yield from self._lines
            yield Button("Start", compact=True, variant="primary")
        yield from (self._help, self._outlook)
        yield KeyFooter(self.perform)

    def on_mount(self) -> None:
        self.set_focus(self._question)
        self._forecast()

    def actions(self) -> list[Action]:
        """Letters are for typing here."""
        return [
            replace(each, keys=tuple(key for key in each.keys if len(key) > 1)) for each in super().actions()
        ]

    def take_key(self, event: events.Key) -> bool:
        """A key that acts on the text has to wait behind what was typed, so it comes by way of the field."""
        return False

    def on_key(self, event: events.Key) -> None:
        if super().take_key(event):
            event.stop().prevent_default()

    def redraw(self) -> None:
        line = next((each for each in self._lines if each.entry is self.focused), None)
        if line:
            offered = f"\n↑↓ {' · '.join(map(one_line, line.offered))}" if line.offered else ""
            text = Content.assemble(line.help, (offered, "$accent"))
        else:
            text = Content(
                "All but the first box is optional. Enter and Tab go on, and ^j starts a new line."
            )
        self._help.update(text)
        super().redraw()

    @on(Writing.Sent)
    @on(Input.Submitted)
    def _go_on(self) -> None:
        self.focus_next()

    @on(Input.Changed)
    @on(TextArea.Changed)
    def _changed(self) -> None:
        self._forecast()

    @work(exclusive=True, group="forecast")
    async def _forecast(self) -> None:
        """The context is left out, as a half-typed path can be a whole disk."""
        await asyncio.sleep(_TYPING_PAUSE_SECONDS)
        try:
            question, values, wishes = self._filled_in()
            plan = await asyncio.to_thread(
                plan_run, self._protocol, question or "…", values, replace(wishes, context=())
            )
            self._tell(await asyncio.to_thread(_outlook, plan))
        except Refused as refusal:
            self._tell(Content.styled(one_line(str(refusal)), "$warning"))

    def _filled_in(self) -> tuple[str, dict[str, Any], Wishes]:
        nodes, context = tuple(self._seated.values), tuple(self._context_paths.values)
        if STDIN in context:
            raise Refused("Standard input is the keyboard now; name a file as context.")
        local = "" if nodes == (LOCAL,) else None if nodes else self._wishes.local
        wishes = replace(
            self._wishes,
            nodes=nodes if local is None else (),
            local=self._wishes.local or local if local is not None else None,
            context=context,
            allow_one_family=self._lone.value.strip().lower() in ("yes", "y"),
        )
        return self._question.text.strip(), {line.key: line.value for line in self._options}, wishes

    def _tell(self, content: Content) -> None:
        self._outlook.update(content)

    def _refuse(self, refusal: Refused) -> None:
        self.workers.cancel_group(self, "forecast")
        self._tell(Content.styled(f"✗ {one_line(str(refusal))}", "bold $error"))

    @on(Button.Pressed)
    def do_start(self) -> None:
        async def job(progress: OnProgress) -> Session:
            question, values, wishes = self._filled_in()
            if not question:
                raise Refused(f"There is no {self._protocol.subject} yet; write it in the box at the top.")
            plan = await asyncio.to_thread(plan_run, self._protocol, question, values, wishes)
            return await start_run(plan, attended=True, progress=progress)

        if self.is_active:
            preparing = Preparing("Getting the nodes ready", job, self._refuse)
            self.app.ask(preparing, lambda session: self.app.open_run(Source.live(session)))

    def do_editor(self) -> None:
        self._question.open_editor()

    def do_back(self) -> None:
        if self._question.text.strip():
            text = f"The {self._protocol.subject} that you wrote is dropped."
            self.app.ask(Confirm("Leave the form?", text, "leave"), lambda _: self.app.go_home())
        else:
            self.app.go_home()


def _outlook(plan: Plan) -> Content:
    least, most = plan.calls
    facts = [f"{least} calls" if least == most else f"{least} to {most} calls"]
    if (cost := plan.cost()) and cost[1]:
        facts.append(f"about {dollars(cost[0])} to {dollars(cost[1])}")
    facts.append(one_line(", ".join(node.info.name for node in plan.roster.nodes)))
    shown = (check for check in plan.checks if check.warning or check.in_form)
    notes = [(f"\n{one_line(check.text)}", "$warning" if check.warning else "") for check in shown]
    return Content.assemble((" · ".join(facts), "bold"), *notes)
