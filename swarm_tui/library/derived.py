"""Every file of a run but its journal. They follow from the state, and can be written again at any time."""

import json
from contextlib import suppress
from pathlib import Path, PurePosixPath

from swarm_tui.domain.events import Recorded
from swarm_tui.domain.facts import Artifact
from swarm_tui.domain.result import report
from swarm_tui.domain.state import State
from swarm_tui.host.files import save_text, write_atomically
from swarm_tui.library.folders import JOURNAL

REPORT = "report.md"


class DerivedFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._written: dict[str, str] = {}

    async def refresh(self, state: State) -> None:
        if not (self._folder / JOURNAL).exists():  # the run was deleted, and must not come back in part
            return
        wanted = derived_files(state)
        for path in _ever_recorded(state) - wanted.keys():  # such as the account of a stop since mended
            (self._folder / path).unlink(missing_ok=True)
        for path, text in wanted.items():
            if self._written.get(path) != text:
                await write_atomically(self._folder / path, text, inside=self._folder)
        self._written = wanted


def write_derived_files(folder: Path, state: State) -> None:
    """For a run that is not live. A file that cannot be written is left out, as the journal holds it all."""
    for path, text in derived_files(state).items():
        with suppress(OSError, RecursionError):
            save_text(folder / path, text, inside=folder)


def derived_files(state: State) -> dict[str, str]:
    files = {path: _text(artifact, state) for path, artifact in state.shown.artifacts.items()}
    files[REPORT] = report(state)
    if (result := state.shown.result) and result.file:
        files[result.file] = files[REPORT]
    return {path: text for path, text in files.items() if _stays_inside(path)}


def _text(artifact: Artifact, state: State) -> str:
    content = artifact.content
    if isinstance(content, str):
        return content if content.endswith("\n") or not content else f"{content}\n"
    status = {artifact.status_key: state.status} if artifact.status_key else {}
    return json.dumps(content | status, indent=2, ensure_ascii=False) + "\n"


def _ever_recorded(state: State) -> set[str]:
    facts = (fact for event in state.events if isinstance(event, Recorded) for fact in event.facts)
    return {fact.path for fact in facts if isinstance(fact, Artifact) and _stays_inside(fact.path)}


def _stays_inside(path: str) -> bool:
    """A journal may come from someone else, so its paths are not taken on trust."""
    parts = PurePosixPath(path).parts
    return (
        bool(parts)
        and "\0" not in path
        and parts[0].lower() != JOURNAL
        and not any(part.startswith(("/", ".")) for part in parts)
    )
