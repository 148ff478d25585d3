"""The dialogs that narrow the library by protocol, status and date."""

from collections.abc import Callable, Iterable
from datetime import date, timedelta

from swarm_tui.domain.errors import Refused
from swarm_tui.library.catalog import Filter
from swarm_tui.ui.shell import Shell
from swarm_tui.ui.widgets.dialogs import Choice
from swarm_tui.ui.widgets.prompts import Chooser, LinePrompt

_ANY, _BETWEEN = "any", "between two days…"
_DAYS_BACK = {"today": 0, "the last 7 days": 6, "the last 30 days": 29, "the last 365 days": 364}


def choose_among(
    app: Shell, heading: str, names: Iterable[str], then: Callable[[tuple[str, ...]], object]
) -> None:
    choices = [Choice(name, name) for name in dict.fromkeys((_ANY, *names))]
    app.ask(Chooser(heading, choices), lambda name: then(() if name == _ANY else (name,)))


def choose_days(app: Shell, only: Filter, then: Callable[[Filter], object]) -> None:
    def typed(text: str) -> None:
        first, dots, last = (part.strip() for part in text.partition(".."))
        try:
            since, until = (
                date.fromisoformat(each) if each else None for each in (first, last if dots else first)
            )
        except ValueError:
            raise Refused("Those are no days; write them as in 2026-01-31..2026-03-01.") from None
        then(only._replace(since=since, until=until))

    def chosen(names: tuple[str, ...]) -> None:
        if names == (_BETWEEN,):
            asks = "YYYY-MM-DD..YYYY-MM-DD; either may be left out"
            app.show(LinePrompt("Started between", "filter", typed, asks=asks))
        else:
            since = date.today() - timedelta(_DAYS_BACK[names[0]]) if names else None
            then(only._replace(since=since, until=None))

    choose_among(app, "Started", (*_DAYS_BACK, _BETWEEN), chosen)
