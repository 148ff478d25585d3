"""How many calls go to a node and to its server at a time, and how long an overloaded node is left alone."""

import asyncio
import itertools
import random
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from swarm_tui.domain.node import Node
from swarm_tui.engine.retries import LONGEST_WAIT_SECONDS
from swarm_tui.engine.timeouts import CallTimer

_BACKOFF_SECONDS = (0.5, 1.0, 2.0, 4.0, 8.0, 12.0)
_UNLIMITED = 1_000_000


@dataclass
class Limit:
    """A limit on calls at a time. It drops with each refusal, and climbs back as calls succeed."""

    ceiling: int
    in_flight: int = 0
    _lowered_by: int = 0
    _successes: int = 0
    _successes_to_climb: int = 4
    has_climbed: bool = False
    """Since the last refusal."""

    @property
    def has_room(self) -> bool:
        return self.in_flight < self.ceiling - self._lowered_by

    def lower(self) -> None:
        """Called while the refused call still counts as in flight."""
        allowed = min(self.ceiling - self._lowered_by, self.in_flight)
        self._lowered_by = self.ceiling - max(allowed - 1, 1)
        if self.has_climbed:  # and was refused for it, so the next climb comes later
            self._successes_to_climb *= 4
        self._successes, self.has_climbed = 0, False

    def count_success(self) -> None:
        self._successes += 1
        if self._lowered_by and self._successes >= self._successes_to_climb:
            self._lowered_by -= 1
            self._successes, self.has_climbed = 0, True


@dataclass
class Server:
    """What the nodes at one address share. A node with no address has one to itself."""

    limit: Limit = field(default_factory=lambda: Limit(0))
    pacers: list["Pacer"] = field(default_factory=list)
    timers: set[CallTimer] = field(default_factory=set)
    """Those of the calls in flight."""
    has_answered: bool = False
    tickets: "itertools.count[int]" = field(default_factory=itertools.count)

    def admit(self) -> None:
        """Start the calls that there is room for, in the order in which they were asked."""
        while self.limit.has_room:
            ready = [pacer for pacer in self.pacers if pacer.queue and pacer.limit.has_room]
            if not ready:
                return
            pacer = min(ready, key=lambda each: each.queue[0][0])
            _, turn = pacer.queue.popleft()
            if not turn.cancelled():
                pacer.limit.in_flight += 1
                self.limit.in_flight += 1
                turn.set_result(None)


class Pacer:
    """Paces one node. All its steps wait out an overload together, so the wait does not add up."""

    def __init__(self, node: Node, server: Server) -> None:
        self.server = server
        self.limit = Limit(node.max_concurrency or _UNLIMITED)
        self.queue: deque[tuple[int, asyncio.Future[None]]] = deque()
        self.not_before = 0.0
        """No call starts before this time."""
        self._patience = node.overload_wait
        self._waits = 0
        """How many waits there have been since the node last answered."""
        self._waited = 0.0
        self._last_refusal = 0.0
        server.pacers.append(self)
        server.limit.ceiling = max(server.limit.ceiling, node.server_concurrency or _UNLIMITED)

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        turn = asyncio.get_running_loop().create_future()
        self.queue.append((next(self.server.tickets), turn))
        self.server.admit()
        try:
            await turn
            yield
        finally:
            if not turn.cancelled():
                self.limit.in_flight -= 1
                self.server.limit.in_flight -= 1
                self.server.admit()

    def answered(self) -> None:
        self._waits, self._waited = 0, 0.0
        self.server.has_answered = True
        self.limit.count_success()
        self.server.limit.count_success()

    def overloaded(self, seconds: float, retry_after: float | None) -> float | None:
        """Note a refusal that took `seconds` to come. Returns how long to wait, or None to give up."""
        now = time.time()
        self.limit.lower()
        # One overloaded model says nothing about the others at its address; two suggest a shared limit.
        # So does a refusal after the shared limit has climbed back.
        others_refused = any(other._waits for other in self.server.pacers if other is not self)
        if others_refused or self.server.limit.has_climbed:
            self.server.limit.lower()
        asked_for = min(retry_after or 0.0, LONGEST_WAIT_SECONDS)
        sent_before_last_refusal = self._waits and now - seconds <= self._last_refusal
        if sent_before_last_refusal:  # it is the same overload, and joins the same wait
            wait = max(asked_for, self.not_before - now, 0.0)
        elif self._waited >= self._patience:
            return None
        else:
            backoff = _BACKOFF_SECONDS[min(self._waits, len(_BACKOFF_SECONDS) - 1)] * random.uniform(0.7, 1)
            wait = max(asked_for, min(backoff, self._patience - self._waited))
            self._waits += 1
            self._waited += seconds + wait
            self._last_refusal = now
        self.not_before = max(self.not_before, now + wait)
        return wait

    def end_wait(self) -> None:
        self._waited -= max(self.not_before - time.time(), 0.0)
        self.not_before = 0.0


class Pacers:
    def __init__(self) -> None:
        self._by_node: dict[Node, Pacer] = {}
        self._servers: dict[object, Server] = {}

    def of(self, node: Node) -> Pacer:
        if node not in self._by_node:
            self._by_node[node] = Pacer(node, self._servers.setdefault(node.server_address or node, Server()))
        return self._by_node[node]
