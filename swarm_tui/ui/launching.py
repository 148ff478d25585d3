"""The dialog that waits for a run to start, resume or fork, and then opens it."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import OnProgress
from swarm_tui.ui.shell import Shell
from swarm_tui.ui.source import Source
from swarm_tui.ui.widgets.progress_dialog import ProgressDialog

if TYPE_CHECKING:
    from swarm_tui.engine.session import Session


def launch(
    app: Shell,
    heading: str,
    opener: Callable[..., Awaitable["Session"]],
    refused: Callable[[Refused], object] | None = None,
) -> None:
    """`opener` is given the keywords `attended` and `progress`, as `start_run` and `resume_run` take them."""

    async def job(progress: OnProgress) -> "Session":
        await app.runs.settled()
        return await opener(attended=True, progress=progress)

    app.ask(ProgressDialog(heading, job, refused), lambda session: app.open_run(Source.live(session)))
