"""A widget that reuses its rendered lines until it changes."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from swarm_tui.ui.textual_private import needs_repaint


class CachedWidget(Widget):
    """Textual renders all lines of every widget that touches a changed line, and recomputes its styles each
    time.
    """

    _painted: tuple[Region, list[Strip]] | None = None

    def prepare_to_paint(self) -> None:
        """Called before any `render_line` of a frame."""

    def render_lines(self, crop: Region) -> list[Strip]:
        if needs_repaint(self, crop) or not self._painted or self._painted[0] != crop:
            self.prepare_to_paint()
            self._painted = crop, super().render_lines(crop)
        return self._painted[1]
