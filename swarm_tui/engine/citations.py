"""Looks up each quote and each `path:line` of a reply, in the attached files or under --explore."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from swarm_tui.domain.facts import Citation
from swarm_tui.domain.run import Call
from swarm_tui.domain.setup import ContextFile
from swarm_tui.engine.explored_copy import within_copy
from swarm_tui.host.project import Absent, Project, Withheld
from swarm_tui.text.excerpts import Searchable
from swarm_tui.text.markdown import lines_around
from swarm_tui.text.quotes import Quote, places_in, quotes_in

QUESTION = "the question"
_MOST_A_REPLY = 200
"""Further quotes are marked as unchecked."""
_WEB = re.compile(r"\w+://|www\.|[\w.-]+\.(?:com|org|net|io|dev|edu|gov)(?:/|$)")
# `cache.internal:6379` looks like a place too, so an unknown one counts only with the ending of a file.
_FILE_ENDINGS = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|go|java|kts?|scala|swift|[ch](?:pp)?|cs|rb|php|exs?|lua|sql|tf|vue|toml|ya?ml|"
    r"json|md|txt|html|css|ini|cfg|rs|sh)$"
)


class QuoteChecker:
    """One for each run, so that a file is prepared for searching once."""

    def __init__(self, question: str, secrets: set[str]) -> None:
        self._files: dict[str, Searchable] = {QUESTION: Searchable(question)}
        self._secrets = secrets

    def check(
        self, call: Call, reply: str, context: Sequence[ContextFile], folder: str | None
    ) -> list[Citation]:
        """The quotes in their order, and then the bare places. It may read the disk."""
        for file in context:
            if file.name not in self._files or self._files[file.name].text is not file.text:
                self._files[file.name] = Searchable(file.text)
        quotes = quotes_in(reply)[:_MOST_A_REPLY]
        quoted = {(quote.file, quote.line) for quote in quotes}
        places = [place for place in places_in(reply) if (place.file, place.line) not in quoted]
        places = [place for place in places if self._named(place.file) or _FILE_ENDINGS.search(place.file)]
        cited = (*quotes, *(places[:_MOST_A_REPLY] if context or folder else ()))
        project = Project(Path(folder), secrets=self._secrets) if folder else None
        return [self._look_up(call, quote, project) for quote in cited]

    def _look_up(self, call: Call, quote: Quote, project: Project | None) -> Citation:
        as_given = Citation(
            step=call.step,
            seat=call.seat.id,
            round=call.round,
            file=quote.file,
            line=quote.line,
            text=quote.text,
            status="unchecked",
        )
        named = self._named(quote.file)
        if not named and _WEB.match(quote.file):
            return as_given
        for name in named:
            if found := _found(as_given, name, self._files[name]):
                return found
        try:
            explored = _explored(quote.file, project) if project else None
        except Withheld:
            return as_given
        if explored and (found := _found(as_given, *explored)):
            around = lines_around(explored[1].text, found.line or 1, found.text)
            return found.model_copy(update={"excerpt": around})
        for name in (name for name in self._files if name not in named):
            if quote.text and (found := _found(as_given, name, self._files[name], not named)):
                return found
            if not quote.text and not named and quote.file in self._files[name].text:
                return as_given  # a log or a diff names that file, which we do not have
        if named or explored or "." in quote.file or "/" in quote.file or quote.checked == "found":
            return as_given.model_copy(update={"status": "not-found", "forged": quote.checked == "found"})
        return as_given

    def _named(self, path: str) -> list[str]:
        """The attached files that `path` can mean: itself, or those whose paths end alike."""
        path = path.replace("\\", "/").removeprefix("./")
        if path in self._files:
            return [path]
        return [name for name in self._files if name.endswith(f"/{path}") or path.endswith(f"/{name}")]


def _explored(path: str, project: Project) -> tuple[str, Searchable] | None:
    """None if there is no such file. Raises Withheld if there may be one that cannot be read."""
    path = within_copy(path)
    for spelling in (path, path.removeprefix(f"{project.root.name}/")) if path else ():
        with suppress(Absent):
            return project.name_of(spelling), Searchable(project.text(spelling))
    further_down = [name for name in project.paths if name.endswith(f"/{path}")]
    if len(further_down) > 1:
        raise Withheld("several files have that name")
    return _explored(further_down[0], project) if further_down else None


def _found(cited: Citation, name: str, file: Searchable, rewrapped: bool = True) -> Citation | None:
    if not cited.text:
        exists = 1 <= (cited.line or 0) <= file.line_count
        return cited.model_copy(update={"file": name, "status": "found"}) if exists else None
    if not (place := file.find(cited.text, cited.line, rewrapped)):
        return None
    other_file = cited.file and PurePosixPath(cited.file).name != PurePosixPath(name).name
    other_line = cited.line and not place[0] <= cited.line <= place[1]
    # In a diff or a log, a model rightly names the file and the line that the text is about.
    misplaced = (
        (other_file or other_line) and not (other_file and cited.file in file.text) and name != QUESTION
    )
    given = ":".join(str(each) for each in (cited.file, cited.line) if each)
    return cited.model_copy(
        update={"file": name, "line": place[0], "status": "found", "cited_as": given if misplaced else None}
    )
