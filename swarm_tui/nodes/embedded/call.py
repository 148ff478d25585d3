"""One call's output, among others that wait for the same model."""

import time
from collections.abc import Sequence

from swarm_tui.domain.node import Output

_QUIET_SECONDS = 2.0


class Call:
    """Output for any call resets the waiting calls' timeouts, so they time out only if the model is stuck."""

    def __init__(self, output: Output, everyone: Sequence["Call"]) -> None:
        self.tokens = 0
        """Its share of the window, once it may run."""
        self._output, self._everyone = output, everyone
        self._writing = False
        self._last_sign = 0.0

    def text(self, chunk: str) -> None:
        self._writing = True
        self._output.text(chunk)
        self._show_life()

    def reasoning(self, chunk: str) -> None:
        self._writing = True
        self._output.reasoning(chunk)
        self._show_life()

    def working(self, detail: str = "") -> None:
        self._output.working(detail)
        self._show_life()

    def while_reading_for_all(self) -> Output:
        return _SharedReading(self._everyone)

    def _show_life(self) -> None:
        self._last_sign = now = time.monotonic()
        for call in self._everyone:
            if not call._writing and now > call._last_sign + _QUIET_SECONDS:
                call._last_sign = now
                call._output.working("waiting for the model")


class _SharedReading:
    """The output while the shared text is read: every call shows its progress, and its text is dropped."""

    def __init__(self, everyone: Sequence[Call]) -> None:
        self._everyone = everyone

    def text(self, chunk: str) -> None:
        pass

    def reasoning(self, chunk: str) -> None:
        pass

    def working(self, detail: str = "") -> None:
        for call in self._everyone:
            call._output.working(detail.replace("the prompt", "the shared text"))
