"""Drives the real app by its keys, and reads its screen."""

from contextlib import asynccontextmanager

from textual import events

from swarm_tui.cli.screen import preset_form
from swarm_tui.launch.plan import load_protocol, plan_run
from swarm_tui.launch.run_options import RunOptions
from swarm_tui.launch.running import folder_of, run_to_end, start_run
from swarm_tui.ui.entry import make_app
from swarm_tui.ui.widgets.progress_dialog import ProgressDialog
from tests.support.inline import Bench
from tests.support.scripted import eventually

QUESTION = "Should we keep sessions in Redis or in Postgres?"


class User:
    """Messages are read from `said` and not drawn: a toast goes away by the clock, and wraps its paths."""

    def __init__(self, app, pilot, session, said):
        self.app, self.pilot, self.session, self.said = app, pilot, session, said

    @property
    def state(self):
        return self.app.screen.source.state

    @property
    def screen(self):
        update = self.app.screen._compositor.render_full_update(simplify=True)
        return "\n".join("".join(strip.text for strip in line) for line in update.strips)

    def colour_of(self, text):
        update = self.app.screen._compositor.render_full_update(simplify=True)
        segments = (segment for line in update.strips for strip in line for segment in strip)
        return next((each.style.color.name for each in segments if text in each.text), None)

    @property
    def ready(self):
        """For a key: the last one is carried out, the screen is drawn, and no job stands in front of it."""
        if self.app.keyboard.busy or self.app.editing or isinstance(self.app.screen, ProgressDialog):
            return False
        return getattr(self.app.screen, "has_content", True)

    async def press(self, *keys):
        for key in keys:
            await self.until(lambda: self.ready)
            self.said.clear()
            self.type_ahead(key)
        await self.until(lambda: not self.app.is_running or not self.app.keyboard.busy)

    def type_ahead(self, *keys):
        for key in keys:
            character = " " if key == "space" else key if len(key) == 1 else None
            self.app.keyboard.take(events.Key("space" if character == " " else key, character))

    async def tab_to(self, field):
        while getattr(self.app.focused.parent, "key", None) != field:
            await self.press("tab")

    async def sees(self, *texts):
        def all_show():
            shown = "\n".join([self.screen, *self.said])
            return all(text in shown for text in texts)

        await self.until(all_show)

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.screen)

    async def until(self, condition):
        try:
            await eventually(lambda: self.app.bug or condition())
        except AssertionError:
            raise AssertionError(f"It never came true. The screen:\n{self.screen}\n{self.said}") from None
        if self.app.bug:
            raise self.app.bug


@asynccontextmanager
async def using(size=(160, 48), **start):
    app, said = make_app(**start, preset_form=preset_form), []
    app.notify = lambda message, **_: said.append(message)
    try:
        async with app.run_test(size=size) as pilot:
            yield User(app, pilot, start.get("session"), said)
    finally:
        await app.runs.end_all()


async def saved(protocol="debate", options=None, question=QUESTION, respond=lambda call: None, **run_options):
    """The folder of a run that has ended."""
    session = await Bench(respond).start(protocol, options, question, **run_options)
    await run_to_end(session)
    return folder_of(session)


@asynccontextmanager
async def running(protocol=None, question=QUESTION, size=(160, 48), run_options=None, **options):
    plan = plan_run(protocol or load_protocol("debate"), question, options, run_options or RunOptions())
    async with using(size, session=await start_run(plan, attended=True)) as user:
        yield user
