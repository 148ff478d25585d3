"""The time limits of one call. They count only the time for which its node is to blame."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from swarm_tui.domain.node import NodeError

LONGEST_CALL_SECONDS = 20 * 60
_LONGEST_TICK_SECONDS = 1.0
_SENT_TOGETHER_SECONDS = 1.0


class CallTimer:
    """Time is added up in short ticks. A tick that comes very late counts for little, because this
    process was stopped, as by a laptop's sleep, and the reply may be waiting to be read.
    """

    def __init__(self, timeout: float | None, idle_timeout: float, same_server: set["CallTimer"]) -> None:
        """`timeout` is the user's limit on the whole call, and replaces the limit on silence."""
        self._total_limit = timeout or LONGEST_CALL_SECONDS
        self._idle_limit = timeout or idle_timeout
        self._tick = min(_LONGEST_TICK_SECONDS, self._idle_limit / 20)
        self._same_server = same_server
        self._began = time.monotonic()
        self._total = self._idle = 0.0
        self._has_output = False

    def on_output(self) -> None:
        self._idle, self._has_output = 0.0, True
        # A server that answers one call at a time is silent to the rest. They are in its queue.
        for other in self._same_server:
            if not other._has_output and self._began < other._began + _SENT_TOGETHER_SECONDS:
                other._total = other._idle = 0.0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Raises NodeError when a limit is reached."""
        try:
            async with asyncio.timeout(None) as timeout:
                self._same_server.add(self)
                watching = asyncio.create_task(self._watch(timeout))
                try:
                    yield
                finally:
                    watching.cancel()
                    self._same_server.discard(self)
        except TimeoutError:
            if self._total >= self._total_limit:
                raise NodeError(f"timed out after {self._total_limit:g} s", "timeout") from None
            raise NodeError(f"timed out after {self._idle_limit:g} s without output", "timeout") from None

    async def _watch(self, timeout: asyncio.Timeout) -> None:
        while self._total < self._total_limit and self._idle < self._idle_limit:
            before = time.monotonic()
            await asyncio.sleep(self._tick)
            passed = min(time.monotonic() - before, 3 * self._tick)
            self._total += passed
            self._idle += passed
        timeout.reschedule(0)
