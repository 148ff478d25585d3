"""A widget that costs nothing to paint while it stays the same."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from swarm_tui.ui.textual_private import needs_repaint


class CachedWidget(Widget):
    """Textual asks every widget on a changed line for all its lines, and works out its styles each time."""

    _painted: tuple[Region, list[Strip]] | None = None

    def prepare_to_paint(self) -> None:
        """Called before any `render_line` of a frame."""

    def render_lines(self, crop: Region) -> list[Strip]:
        if needs_repaint(self, crop) or not self._painted or self._painted[0] != crop:
            self.prepare_to_paint()
            self._painted = crop, super().render_lines(crop)
        return self._painted[1]
