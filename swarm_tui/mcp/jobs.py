"""The runs that this server drives. Each is a task of its own, so it outlasts the request that began it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

from swarm_tui.config.mcp_limits import McpLimits
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.events import Event
from swarm_tui.domain.node import OnProgress, Progress
from swarm_tui.domain.usage import dollars
from swarm_tui.engine.session import Session
from swarm_tui.launch.running import run_to_end
from swarm_tui.mcp.arguments import LaunchArguments
from swarm_tui.mcp.budget import Amount, grant

SessionOpener = Callable[[Amount, OnProgress], Awaitable[Session]]
"""Starts or resumes a session, given the run's caps."""
OnBug = Callable[[Exception, Session | None], None]


def bug_message(error: Exception) -> str:
    return f"swarm-tui hit a bug of its own ({type(error).__name__}); its standard error names the log."


@dataclass(frozen=True)
class SavedRun:
    """The saved run that a job resumes."""

    id: str
    spent: Amount


class Job:
    def __init__(
        self, ticket: str, caps: Amount, saved: SavedRun | None, opener: SessionOpener, on_bug: OnBug
    ) -> None:
        self.ticket = ticket
        self.caps = caps
        self.run_id = saved.id if saved else None
        self.session: Session | None = None
        """Set only while the run is live. After that, read its journal."""
        self.progress = "Preflight"
        self.problem: str | None = None
        """Why the run could not start, if it could not."""
        self.warnings: list[str] = []
        self._before = self._after = saved.spent if saved else Amount()
        self._stopping = False
        self._opened = asyncio.Event()
        self._task = asyncio.create_task(self._drive(opener, on_bug))
        self._task.add_done_callback(lambda _: self._opened.set())

    @property
    def live(self) -> bool:
        return not self._task.done()

    @property
    def claim(self) -> Amount:
        """How much of the server's budget it holds: its full caps while it is live, and what it spent
        afterwards.
        """
        return (self.caps if self.live else self._after).less(self._before)

    async def opened(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._opened.wait(), seconds)

    async def ended(self, seconds: float | None = None) -> None:
        """Wait for the run to end. Cancelling the wait does not cancel the run."""
        await asyncio.wait([self._task], timeout=seconds)

    def stop(self) -> None:
        if self.session:
            self.session.quit()
        elif self.live and not self._stopping:
            self.problem = self.problem or "It was cancelled before any model was called."
            self._task.cancel()
        self._stopping = True

    async def _drive(self, opener: SessionOpener, on_bug: OnBug) -> None:
        try:
            self.session = session = await opener(self.caps, self._note_progress)
            self.run_id, self.warnings = session.state.start.id, session.warnings
            if session.state.settings.max_cost is None:
                session.journal.listeners.append(self._watch_cost)
            self._opened.set()
            await run_to_end(session)
        except Exception as error:
            if self.session or not isinstance(error, Refused):
                on_bug(error, self.session)
            if not self.session:
                self.problem = str(error) if isinstance(error, Refused) else bug_message(error)
        finally:
            if self.session:
                self._after, self.session = Amount.spent_by(self.session.state), None

    def _note_progress(self, progress: Progress) -> None:
        self.progress = progress.label

    def _watch_cost(self, _: Event) -> None:
        """Enforce the cost cap on the priced nodes.

        The engine cannot do so when any node has no known price.
        """
        if self.session and not self._stopping and self.session.state.tally.known_cost_usd > self.caps.cost:
            self.warnings.append(f"The run was ended, as it passed its cap of {dollars(self.caps.cost)}.")
            self.stop()


class Jobs:
    def __init__(self, on_bug: OnBug) -> None:
        self._on_bug = on_bug
        self._jobs: list[Job] = []
        self._closed = False

    @property
    def live(self) -> list[Job]:
        return [job for job in self._jobs if job.live]

    def left(self, limits: McpLimits) -> Amount:
        total = Amount(limits.total_calls, limits.total_cost)
        return reduce(Amount.less, (job.claim for job in self._jobs), total)

    def find(self, name: str) -> Job | None:
        """Find a job by its ticket, or the latest job for a run id that did not fail to start."""
        for job in reversed(self._jobs):
            if name == job.ticket or (name == job.run_id and not job.problem):
                return job
        return None

    def begin(
        self, limits: McpLimits, asked: LaunchArguments, opener: SessionOpener, saved: SavedRun | None = None
    ) -> Job:
        """Start a job.

        This never awaits, so concurrent requests cannot be granted the same part of the budget.
        """
        if self._closed:
            raise Refused("The server is shutting down; start it again.")
        if saved and any(job.run_id == saved.id for job in self.live):
            raise Refused(f"Run {saved.id} is live already; poll it.")
        if len(self.live) >= limits.max_live_runs:
            names = ", ".join(job.run_id or job.ticket for job in self.live)
            raise Refused(f"max_live_runs allows no more than these at a time: {names}; wait, or cancel one.")
        caps = grant(limits, self.left(limits), asked, saved.spent if saved else Amount())
        self._jobs.append(job := Job(f"ticket:{len(self._jobs) + 1}", caps, saved, opener, self._on_bug))
        return job

    async def close(self) -> None:
        """End every live run, so that it can be resumed."""
        self._closed = True
        for job in self.live:
            job.stop()
        await asyncio.gather(*(job.ended() for job in self.live))
