"""A widget that costs nothing to paint while it stays the same."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget


class CachedWidget(Widget):
    """Textual asks every widget on a changed line for all its lines, and works out its styles each time."""

    _painted: tuple[Region, list[Strip]] | None = None

    def prepare_to_paint(self) -> None:
        """Called before any `render_line` of a frame."""

    def render_lines(self, crop: Region) -> list[Strip]:
        cache = self._styles_cache
        stale = not cache._cache or any(map(cache.is_dirty, crop.line_range))
        if stale or not self._painted or self._painted[0] != crop:
            self.prepare_to_paint()
            self._painted = crop, super().render_lines(crop)
        return self._painted[1]
