"""What a review takes over from the earlier ones of its branch, and how a finding is dismissed."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pydantic import JsonValue

from swarm_tui.kit import Fact, Findings, Line, Places, Project, Refused, Result, listing
from swarm_tui.protocols.review import report
from swarm_tui.protocols.review.diffs import Row, old_path, rows_of, unchanged_rows
from swarm_tui.protocols.review.records import Defect, Review, Scope, number_of, ranked
from swarm_tui.protocols.review.spots import followed, successor

_OF_A_DISMISSAL = {"id", "fingerprint", "said", "spot", "finder", "dismissed", "marked_at"}
"""The fields of a Defect that have to keep their shape in every later version."""


@dataclass
class Recalled:
    run: str | None = None
    review: Review | None = None
    """The latest that was complete and had the same settings."""
    marked: dict[str, Defect] = field(default_factory=dict)
    """By fingerprint, each finding as it was when the user last dismissed it or took that back."""
    damaged: list[str] = field(default_factory=list)
    any_earlier: bool = False


def recall(places: Places, series: str, settings: str, fresh: bool) -> Recalled:
    recalled = Recalled()
    for run in places.past_runs(series):
        for defect in _marked_in(run.memory):
            known = recalled.marked.get(defect.fingerprint)
            if not known or defect.marked_at > known.marked_at:
                recalled.marked[defect.fingerprint] = defect
        try:
            review = Review.model_validate(run.memory)
        except ValueError:
            if (run.damaged or run.memory) and not recalled.review:
                recalled.damaged.append(run.id)
            continue
        recalled.any_earlier = True
        usable = not review.gap and not review.lost_its_place and review.scope.settings == settings
        if usable and not recalled.review and not fresh:
            recalled.run, recalled.review = run.id, review
    return recalled


def _marked_in(memory: JsonValue) -> Iterator[Defect]:
    """The findings that the user dismissed or restored, even if nothing else of the memory can be read."""
    entries = memory.get("defects") if isinstance(memory, dict) else None
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and entry.get("marked_at"):
            for fields in (entry, {name: entry[name] for name in _OF_A_DISMISSAL & entry.keys()}):
                with suppress(ValueError):
                    yield Defect.model_validate(fields)
                    break


class Carrier:
    """Moves earlier findings to today's lines, and marks those that have to be judged again."""

    def __init__(self, project: Project, diffs: Mapping[str, str], now: Scope, before: Scope) -> None:
        self._project, self._diffs, self._now, self._before = project, diffs, now, before
        paths = now.digests.keys() | before.digests.keys()
        self.changed = {path for path in paths if now.digests.get(path) != before.digests.get(path)}
        self.now_in_base: list[str] = []

    def carry(self, recalled: Recalled) -> list[Defect]:
        earlier = recalled.review.defects if recalled.review else []
        marked, carried = dict(recalled.marked), list[Defect]()
        for each in earlier:
            if mark := marked.pop(each.fingerprint, None):
                each.dismissed, each.marked_at = mark.dismissed, mark.marked_at
            carried += self._moved(each)
        for each in (each for each in marked.values() if each.dismissed is not None):
            numbers = [number_of(one.id) for other in (*earlier, *carried) for one in other.group]
            if number_of(each.id) in numbers:
                each.id = f"f{max(*numbers, self._before.last_number) + 1}"
            each.stale = True
            carried += self._moved(each)
        return carried

    def _moved(self, defect: Defect) -> Iterator[Defect]:
        old, defect.is_new, defect.part, defect.named = defect.spot, False, 0, ()
        spot = next(
            filter(None, (followed(old, path, self._rows(path)) for path in self._paths(old.file))), None
        )
        lost = not spot and (old.anchor != "file" or old.file in self._before.digests.keys() & self.changed)
        defect.stale |= lost or bool(self.causes(defect))
        if defect.status == "dismissed":
            if spot or old.file in self._diffs:
                defect.spot = spot or old  # or it would come to stand for whatever replaced its line
                yield defect
        elif not defect.is_open:
            if not (self.changed if defect.fixed else defect.stale):
                defect.spot = spot or old
                yield defect
        elif spot and self._is_in_base(spot.file):
            self.now_in_base.append(defect.id)
        else:
            path = self._paths(old.file)[0]
            defect.spot = spot or successor(old, path, self._rows(path))
            yield defect

    def causes(self, defect: Defect) -> list[str]:
        """The changed files that may have fixed it: its own, those that it names, or any for a caller."""
        path, text = defect.spot.file, f"{defect.said.title} {defect.said.detail}"
        if path in self.changed:
            return [path]
        named = sorted(each for each in self.changed if PurePosixPath(each).name in text)
        return named if named or path in self._now.digests else sorted(self.changed)

    def _is_in_base(self, path: str) -> bool:
        """The change that it was found in has been merged or committed since."""
        before, now = self._before.digests.keys(), self._now.digests.keys()
        left_the_diff = path not in now and (path in before or not before & now)
        return self._now.fork != self._before.fork and left_the_diff and path not in self._now.reasons

    def _paths(self, path: str) -> list[str]:
        """Where a file may be now. One that the branch added and then renamed is just another new file."""
        if path in self._diffs or self._project.lines(path):
            return [path]
        renamed = [new for new, diff in self._diffs.items() if old_path(diff) == path]
        return renamed or [path, *(new for new in self._diffs if new not in self._before.digests)]

    def _rows(self, path: str) -> list[Row]:
        """The whole file, with the diff's marks and removed lines."""
        rows, whole = [], unchanged_rows([] if path in self._now.reasons else self._project.lines(path))
        position = 0
        for row in rows_of(self._diffs.get(path, "")):
            if not row.removed:
                rows += whole[position : row.number - 1]
                position = row.number
            rows.append(row)
        return rows + whole[position:]


def dismiss(result: Result, dismissal: Findings.Dismissal) -> list[Fact]:
    try:
        review = Review.model_validate(result.memory)
    except ValueError:
        raise Refused("This review's findings cannot be read back; review the branch again.") from None
    id = f"f{dismissal.id.strip().lower().removeprefix('f')}"
    if not (defect := next((each for each in review.defects if id in (one.id for one in each.group)), None)):
        ids = listing([each.id for each in review.defects]) or "none"
        raise Refused(f"This review has no finding {dismissal.id!r}; it has {ids}.")
    if dismissal.reason is None and defect.dismissed is None:
        raise Refused(f"{defect.id} is not dismissed, so there is nothing to take back.")
    if dismissal.reason is not None and defect.fixed:
        raise Refused(f"{defect.id} is fixed, so there is nothing to dismiss.")
    defect.dismissed, defect.marked_at = dismissal.reason, dismissal.at
    review.defects = ranked(review.defects)
    return [Line(text=dismissal.told(defect.id)), *report.facts(review)]
