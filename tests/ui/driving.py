"""Drives the real app by its keys, and reads its screen."""

from contextlib import asynccontextmanager

from swarm_tui.launch.plan import load_protocol, plan_run
from swarm_tui.launch.running import folder_of, run_to_end, start_run
from swarm_tui.launch.wishes import Wishes
from swarm_tui.ui.entry import make_app
from tests.support.inline import Bench
from tests.support.scripted import eventually

QUESTION = "Should we keep sessions in Redis or in Postgres?"


class User:
    def __init__(self, app, pilot, session):
        self.app, self.pilot, self.session = app, pilot, session
        self.press = pilot.press

    @property
    def state(self):
        return self.app.screen.source.state

    @property
    def screen(self):
        update = self.app.screen._compositor.render_full_update(simplify=True)
        return "\n".join("".join(strip.text for strip in line) for line in update.strips)

    async def type(self, text):
        await self.press(*text)

    async def tab_to(self, field):
        while getattr(self.app.focused.parent, "key", None) != field:
            await self.press("tab")

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.screen)

    async def until(self, condition):
        try:
            await eventually(lambda: self.app.bug or condition(), 30)
        except AssertionError:
            raise AssertionError(f"It never came true. The screen:\n{self.screen}") from None
        if self.app.bug:
            raise self.app.bug


@asynccontextmanager
async def using(size=(160, 48), **start):
    app = make_app(**start)
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            yield User(app, pilot, start.get("session"))
    finally:
        await app.runs.end_all()


async def saved(protocol="debate", options=None, question=QUESTION, respond=lambda call: None, **wishes):
    """The folder of a run that has ended."""
    session = await Bench(respond).start(protocol, options, question, **wishes)
    await run_to_end(session)
    return folder_of(session)


@asynccontextmanager
async def running(protocol=None, question=QUESTION, size=(160, 48), wishes=None, **options):
    plan = plan_run(protocol or load_protocol("debate"), question, options, wishes or Wishes())
    async with using(size, session=await start_run(plan, attended=True)) as user:
        yield user
