"""The app: which screen comes first, and the ways between them."""

import gc
from collections.abc import Callable, Mapping

from swarm_tui.ui.run.screen import RunScreen
from swarm_tui.ui.shell import Shell
from swarm_tui.ui.source import Source


class SwarmApp(Shell):
    def __init__(self, keys: Mapping[str, str], begin: Callable[["SwarmApp"], object]) -> None:
        super().__init__(keys)
        self._begin_with = begin

    def on_mount(self) -> None:
        self._begin_with(self)

    def on_ready(self) -> None:
        gc.freeze()  # what start-up made lives for good, and walking it again would stall frames

    def go_home(self, run: str | None = None) -> None:
        from swarm_tui.ui.screens.home import HomeScreen

        self.go(HomeScreen(run))

    def open_run(self, source: Source) -> None:
        if source.session:
            self.runs.drive(source.session)
        self.go(RunScreen(source))
