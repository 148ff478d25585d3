"""The parts of swarm-tui that the first frame does not need. Each is imported when it is first used.

Use them as `deferred.RunScreen(...)`, instead of importing inside a function. Most take 15 to 150 ms to
import, and benchmarks/first_frame.py shows the effect of moving one to the top of a file.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_NAMES_BY_MODULE = {
    "config.discovery": ("discover",),
    "config.starter": ("write_config",),
    "domain.narration": ("day",),
    "launch.plan": ("plan_run",),
    "launch.running": ("folder_of", "run_to_end", "start_run"),
    "library.catalog": ("related",),
    "library.reading": ("load_state",),
    "library.saved_runs": ("preview", "report_as_context"),
    "ui.look.markdown": ("MarkdownBlocks", "typeset_markdown"),
    "ui.resume_dialog": ("resume",),
    "ui.run.attach_dialog": ("attach",),
    "ui.run.fork_dialogs": ("ForkDialogs", "fork_with_act"),
    "ui.run.screen": ("RunScreen",),
    "ui.run.swap_dialog": ("swap",),
    "ui.saved_run_actions": ("decide", "delete", "export"),
    "ui.screens.node_discovery": ("offer_nodes",),
    "ui.screens.form": ("FormScreen",),
    "ui.screens.home": ("HomeScreen",),
    "ui.screens.picker": ("PickerScreen",),
    "ui.screens.triage": ("TriageScreen",),
    "ui.source": ("Source",),
}
MODULES = {name: f"swarm_tui.{module}" for module, names in _NAMES_BY_MODULE.items() for name in names}

if TYPE_CHECKING:
    from swarm_tui.config.discovery import discover as discover
    from swarm_tui.config.starter import write_config as write_config
    from swarm_tui.domain.narration import day as day
    from swarm_tui.launch.plan import plan_run as plan_run
    from swarm_tui.launch.running import folder_of as folder_of
    from swarm_tui.launch.running import run_to_end as run_to_end
    from swarm_tui.launch.running import start_run as start_run
    from swarm_tui.library.catalog import related as related
    from swarm_tui.library.reading import load_state as load_state
    from swarm_tui.library.saved_runs import preview as preview
    from swarm_tui.library.saved_runs import report_as_context as report_as_context
    from swarm_tui.ui.look.markdown import MarkdownBlocks as MarkdownBlocks
    from swarm_tui.ui.look.markdown import typeset_markdown as typeset_markdown
    from swarm_tui.ui.resume_dialog import resume as resume
    from swarm_tui.ui.run.attach_dialog import attach as attach
    from swarm_tui.ui.run.fork_dialogs import ForkDialogs as ForkDialogs
    from swarm_tui.ui.run.fork_dialogs import fork_with_act as fork_with_act
    from swarm_tui.ui.run.screen import RunScreen as RunScreen
    from swarm_tui.ui.run.swap_dialog import swap as swap
    from swarm_tui.ui.saved_run_actions import decide as decide
    from swarm_tui.ui.saved_run_actions import delete as delete
    from swarm_tui.ui.saved_run_actions import export as export
    from swarm_tui.ui.screens.form import FormScreen as FormScreen
    from swarm_tui.ui.screens.home import HomeScreen as HomeScreen
    from swarm_tui.ui.screens.node_discovery import offer_nodes as offer_nodes
    from swarm_tui.ui.screens.picker import PickerScreen as PickerScreen
    from swarm_tui.ui.screens.triage import TriageScreen as TriageScreen
    from swarm_tui.ui.source import Source as Source
else:

    def __getattr__(name: str) -> object:
        if name not in MODULES:
            raise AttributeError(name)
        return getattr(import_module(MODULES[name]), name)
