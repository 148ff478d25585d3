"""The widgets that the screens share.

Textual's input fields are slow to import, so dialogs that contain one load on first use: `widgets.Chooser`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Chooser", "Composer", "LinePrompt", "SearchBar"]

if TYPE_CHECKING:
    from swarm_tui.ui.widgets.prompts import Chooser, Composer, LinePrompt, SearchBar
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(name)
        return getattr(import_module(f"{__name__}.prompts"), name)
