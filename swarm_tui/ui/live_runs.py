"""The app's live runs. Each is an asyncio task, because a Textual worker is cancelled with its widget."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from swarm_tui.domain.state import State
    from swarm_tui.engine.session import Session


class LiveRuns:
    def __init__(self, on_bug: Callable[[BaseException], None]) -> None:
        self._on_bug = on_bug
        self._tasks: dict[Session, asyncio.Task[State]] = {}

    @property
    def any_live(self) -> bool:
        return any(not session.state.ended for session in self._tasks)

    def drive(self, session: "Session") -> None:
        from swarm_tui.launch.running import run_to_end

        if session not in self._tasks:
            self._tasks[session] = asyncio.create_task(run_to_end(session))
            self._tasks[session].add_done_callback(self._ended)

    async def settled(self) -> None:
        """Wait until every run has closed its journal and its nodes."""
        if self._tasks:
            await asyncio.wait(self._tasks.values())

    def quit_all(self) -> None:
        for session in self._tasks:
            session.quit()

    async def end_all(self) -> list["State"]:
        self.quit_all()
        await self.settled()
        return [session.state for session in self._tasks]

    def _ended(self, task: "asyncio.Task[State]") -> None:
        if not task.cancelled() and (error := task.exception()):
            self._on_bug(error)
