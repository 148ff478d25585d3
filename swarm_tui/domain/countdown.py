"""Words for how far a download has come, and how long is left at its pace so far."""

import time
from collections.abc import Callable

from swarm_tui.domain.node import Progress
from swarm_tui.text.phrases import megabytes

_SECONDS_TO_JUDGE_PACE = 1


class Countdown:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._first_seen: dict[str, tuple[float, int]] = {}

    def words(self, progress: Progress) -> str:
        """Such as `40% of 1,056 MB, about 25 s left`. Empty without a total."""
        if not progress.total:
            return ""
        began, had = self._first_seen.setdefault(progress.label, (self._clock(), progress.done))
        text = f"{progress.done * 100 // progress.total}%"
        text += f" of {megabytes(progress.total)}" if progress.total > 1e6 else ""
        passed = self._clock() - began
        if passed >= _SECONDS_TO_JUDGE_PACE and had < progress.done < progress.total:
            left = passed * (progress.total - progress.done) / (progress.done - had)
            text += f", about {left / 60:.0f} min left" if left > 90 else f", about {max(left, 1):.0f} s left"
        return text
