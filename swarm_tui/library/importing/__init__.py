"""Bringing runs into the library: our own exports and folders, and what the installed importers can read."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.events import Event, Origin, RunEnded
from swarm_tui.domain.importing import Importer
from swarm_tui.host.plugins import load_plugin, plugin_names
from swarm_tui.library.catalog import list_runs
from swarm_tui.library.derived import write_derived_files
from swarm_tui.library.folders import JOURNAL, run_ids, runs_dir
from swarm_tui.library.importing.own import ends_of, is_export, read_export, why_read_only
from swarm_tui.library.importing.sanitizing import fingerprint, vetted
from swarm_tui.library.importing.source import FolderSource
from swarm_tui.library.locks import taking_turns
from swarm_tui.library.reading import load_state
from swarm_tui.library.saved_runs import save_new_run
from swarm_tui.text.plain import one_line

IMPORTERS = "swarm_tui.importers"
_FOREIGN = "its files do not hold the prompts and settings that it ran with"
_NOT_WALKED = (".git", "node_modules")


@dataclass(frozen=True)
class Imported:
    source: Path
    id: str | None = None
    """Of its run in the library."""
    new: bool = False
    problem: str | None = None
    """A sentence, if it could not be imported."""


def import_runs(path: Path) -> list[Imported]:
    """A file, a run's folder, or a tree of them. One that cannot be read does not stop the others."""
    if not os.path.exists(path):
        raise Refused(f"There is nothing at {path}; check the path.")
    try:
        with taking_turns("import"):
            known = {entry.fingerprint: entry.id for entry in list_runs() if entry.fingerprint}
            tried = (_import(*candidate, known) for candidate in _candidates(Path(os.path.abspath(path))))
            results = [each for each in tried if each]
    except OSError as error:
        raise Refused(
            f"Cannot import into {runs_dir()}: {error.strerror}; mend that, and try again."
        ) from None
    if not results:
        raise Refused(
            f"{path} holds nothing to import; give a JSON export, a run's folder, a claude-octopus debate's "
            "folder or a board.json."
        )
    return results


def _candidates(path: Path) -> Iterator[tuple[Path, Callable[[], Sequence[Event] | None], bool]]:
    """Each place where a run may be, the way to read it, and whether swarm-tui wrote it."""
    importers: list[Importer] = [load_plugin(IMPORTERS, name) for name in plugin_names(IMPORTERS)]
    if not path.is_dir():
        path = path.resolve()
        if path.name == JOURNAL:
            yield path.parent, partial(_journal, path.parent), True
        elif is_export(path):
            yield path, partial(read_export, path), True
        else:
            yield from (
                (path, partial(each, FolderSource(path.parent, path.name)), False) for each in importers
            )
        return
    for here, folders, _ in os.walk(path):
        folder, source = Path(here), FolderSource(Path(here))
        folders[:] = sorted(name for name in folders if name not in _NOT_WALKED)
        if JOURNAL in source.names() and _is_ours(folder / JOURNAL):
            folders.clear()
            yield folder, partial(_journal, folder), True
            continue
        yield from ((folder, partial(each, source), False) for each in importers)
        exports = (
            folder / name for name in source.names() if name.endswith(".json") and is_export(folder / name)
        )
        yield from ((file, partial(read_export, file), True) for file in exports)


def _is_ours(journal: Path) -> bool:
    return "protocol_version" in ends_of(journal)


def _journal(folder: Path) -> Sequence[Event]:
    return load_state(folder).events


def _import(
    path: Path, read: Callable[[], Sequence[Event] | None], own: bool, known: dict[str, str]
) -> Imported | None:
    try:
        if (events := read()) is None:
            return None
        state = vetted(events)
        mark = fingerprint(state)
        if id := known.get(mark) or _original(state.start.id, mark):
            return Imported(path, id)
        read_only = why_read_only(state) if own else _FOREIGN
        origin = Origin(source=one_line(str(path)), fingerprint=mark, read_only=read_only)
        rest = state.events[1:]
        if not state.ended or (read_only and state.status != "done" and not state.ended.final):
            ended = state.ended or RunEnded(
                status="interrupted", reason="It was still running when it was saved."
            )
            rest.append(ended.model_copy(update={"final": bool(read_only), "at": state.events[-1].at}))
        folder = save_new_run(state.start.model_copy(update={"imported": origin}), rest)
    except Refused as refusal:
        named = str(path) in str(refusal)
        return Imported(path, problem=one_line(str(refusal) if named else f"{path}: {refusal}"))
    write_derived_files(folder, load_state(folder))
    known[mark] = folder.name
    return Imported(path, folder.name, new=True)


def _original(id: str, mark: str) -> str | None:
    """An export may come back to the library that it was made from."""
    with suppress(Refused):
        if id in run_ids() and fingerprint(vetted(_journal(runs_dir() / id))) == mark:
            return id
    return None
