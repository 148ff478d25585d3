"""Which replies the reader shows, and which of them are in view when they do not all fit."""

from collections.abc import Collection

from swarm_tui.ui.source import Source

Section = tuple[str, ...]


class Replies:
    def __init__(self) -> None:
        self.sections: list[Section] = []
        self.steps: list[str] = []
        self.first = 0
        """The place of the leftmost step that is in view."""
        self._turned_by_user = False
        self._begun: set[str] = set()
        self._found_for: object = None

    def turn_to(self, first: int) -> None:
        self.first, self._turned_by_user = first, True

    def in_view(self, source: Source, opened: Section | None, room: int) -> list[str]:
        """The steps of the opened section, or else of the latest ones that have something to read."""
        state, writing = source.state, _writing(source)
        if (
            moment := (id(state), len(state.events), list(source.streams), writing, opened)
        ) != self._found_for:
            sections = _latest_sections(source, writing) if opened is None else [opened]
            if not set(sections) & set(self.sections):
                self.first, self._turned_by_user, self._begun = 0, False, set()
            self._found_for, self.sections, self.steps = moment, sections, _steps_of(source, sections)
            self._turn_to_news(source, writing, room)
        self.first = max(0, min(self.first, len(self.steps) - room))
        return self.steps[self.first : self.first + room]

    def _turn_to_news(self, source: Source, writing: list[str], room: int) -> None:
        """Bring a reply into view as it begins, unless one that is in view is still being written."""
        answered = {key for key in self.steps if key in source.state.steps and source.state.steps[key].answer}
        begun, shown = answered.union(writing), self.steps[self.first : self.first + room]
        news = [place for place, key in enumerate(self.steps) if key in begun - self._begun]
        self._begun = begun
        if news and not self._turned_by_user and not any(key in writing for key in shown):
            self.first = min(news[0], max(self.first, news[0] - room + 1))


def _writing(source: Source) -> list[str]:
    return [key for key, stream in source.streams.items() if source.read(stream)[1].text]


def _latest_sections(source: Source, writing: list[str]) -> list[Section]:
    """Answers stay until the next ones have their first words."""
    steps = source.state.steps.values()
    answer = None if writing else next(filter(None, (step.answer for step in reversed(steps))), None)
    if answer:
        return [answer.started.section]
    if source.streams:
        return list(dict.fromkeys(stream.call.section for stream in source.streams.values()))
    return next(([step.attempts[-1].started.section] for step in reversed(steps) if step.attempts), [])


def _steps_of(source: Source, sections: Collection[Section]) -> list[str]:
    """Each seat's latest step in each of the sections or their branches, in the order of the roster."""
    steps = source.state.steps.values()
    places = [(step.attempts[-1].started.section, step.seat, step.key) for step in steps if step.attempts]
    places += [(each.call.section, each.call.seat.id, key) for key, each in source.streams.items()]
    latest = {
        (seat, section): key
        for section, seat, key in places
        if section in sections or any(each and section[: len(each)] == each for each in sections)
    }
    order = {seat: place for place, seat in enumerate(source.state.seats)}
    return [latest[each] for each in sorted(latest, key=lambda each: order.get(each[0], len(order)))]
