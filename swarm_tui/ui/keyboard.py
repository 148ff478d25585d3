"""Keys are carried out one at a time, so that typing ahead of the screen does what typing slowly does.

Textual passes a key through the queues of several widgets, and a later key can overtake it on the way: the
letter after a Backspace, or the key after the Enter that closes a dialog.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

from textual.app import App
from textual.dom import DOMNode
from textual.events import Key, Paste

from swarm_tui.ui import textual_private

_HOPS = 3
"""Rounds of messages that one key can cause: key to the app, its message to a dialog, and the dialog's
result.
"""


class Keyboard:
    def __init__(self, app: App[Any], deliver: Callable[[Key | Paste], Awaitable[object]]) -> None:
        self._app, self._deliver = app, deliver
        self._typed: deque[Key | Paste] = deque()
        self._task: asyncio.Task[None] | None = None
        self.mounting: Awaitable[object] | None = None
        """A screen that is still being mounted. The next key waits for it."""

    @property
    def busy(self) -> bool:
        return bool(self._typed)

    def take(self, event: Key | Paste) -> None:
        self._typed.append(event)
        if len(self._typed) == 1:
            self._task = asyncio.create_task(self._work())

    def drop(self) -> None:
        if self._task:
            self._task.cancel()

    async def _work(self) -> None:
        try:
            while self._typed:
                await self._mounted()
                await self._deliver(self._typed[0])
                for _ in range(0 if self._in_a_word() else _HOPS):
                    await self._mounted()
                    for node in self._focus_chain():
                        await _wait_for_messages(node)
                self._typed.popleft()
        except Exception as error:
            textual_private.crash(self._app, error)

    def _in_a_word(self) -> bool:
        """Whether the next two keys are text for the same field.

        Those stay in order anyway, so they need no waiting.
        """
        if len(self._typed) < 2 or not self._app.screen_stack or not (field := self._app.focused):
            return False
        pair = self._typed[0], self._typed[1]
        return all(isinstance(key, Key) and field.check_consume_key(key.key, key.character) for key in pair)

    def _focus_chain(self) -> list[DOMNode]:
        return (self._app.focused or self._app.screen).ancestors_with_self if self._app.screen_stack else []

    async def _mounted(self) -> None:
        while self.mounting:
            mounting, self.mounting = self.mounting, None
            await mounting


async def _wait_for_messages(node: DOMNode) -> None:
    """Wait until the node has handled the messages now in its queue, or has been removed."""
    reached = asyncio.get_running_loop().create_future()
    if node.call_later(reached.set_result, None):
        task = textual_private.message_task(node)
        await asyncio.wait([reached, task] if task else [reached], return_when=asyncio.FIRST_COMPLETED)
