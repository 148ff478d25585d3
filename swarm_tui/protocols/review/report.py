"""A review's headline, report, outcome and rows. Code writes them all."""

from collections import Counter
from collections.abc import Iterator

from swarm_tui.kit import (
    PATCH_FILE,
    Artifact,
    Fact,
    Finding,
    Findings,
    Item,
    Location,
    Removed,
    Result,
    Tone,
    code_span,
    copyable,
    counted,
    demoted,
    fenced,
    listing,
    one_line,
    paragraphs,
)
from swarm_tui.protocols.review.outcome import outcome
from swarm_tui.protocols.review.records import STATUSES, Defect, Review, Vote
from swarm_tui.protocols.review.replies import Severity

FOUND, INCOMPLETE = 4, 1

_TONES: dict[Severity, Tone] = {"high": "bad", "medium": "warning", "low": "plain"}
_VERDICTS = {"confirm": "Confirmed", "refute": "Refuted", "unsure": "Left unsure", "fixed": "Called fixed"}
_MAY_HIDE_CODE = {"a submodule", "another repository", "too large", "unreadable", "not merged yet"}
_MOST_AT_THE_TOP = 6


def facts(review: Review) -> list[Fact]:
    return [*rows(review), result(review)]


def result(review: Review) -> Result:
    scope, gap, still_open = (
        review.scope,
        review.why_incomplete,
        [each for each in review.defects if each.is_open],
    )
    plain_list = (
        f"- {each.severity}, {_place(each)}: **{copyable(each.said.title)}** {copyable(each.said.detail)}"
        for each in still_open
    )
    return Result(
        outcome=outcome(review),
        headline=_headline(review),
        summary=tuple(_summary(review)),
        report=paragraphs(*_sections(review)),
        answer="\n".join(plain_list) or "No defects found.",
        exit_status=FOUND if review.failing else INCOMPLETE if gap else 0,
        findings=Findings(
            listed=tuple(_as_finding(review, each) for each in review.defects),
            complete=not gap,
            caveats=tuple(_caveats(review)),
            folder=review.root,
            commit=scope.head or None,
            again=Findings.Again(question=scope.focus, options={"fresh": False}) if scope.settings else None,
        ),
        memory=review.model_dump(mode="json", exclude_defaults=True),
    )


def rows(review: Review) -> list[Fact]:
    items = [
        Item(
            pane="frontier",
            id=each.id,
            text=f"{each.severity}: {one_line(each.said.title)} ({each.spot.file}:{each.spot.line})",
            state=each.status,
            tone=_TONES[each.severity] if each.is_open else "faded",
            rank=rank,
            tags=(
                *(["disputed"] if each.is_open and each.voted("refute") else []),
                *([each.best_proof.status] if each.best_proof else []),
            ),
            detail=paragraphs(demoted(each.said.detail, 3), _verdicts(each), _evidence(each)),
            location=Location(
                file=each.spot.file, line=each.spot.line, excerpt=each.spot.code, folder=review.root
            ),
        )
        for rank, each in enumerate(review.defects)
    ]
    heads = {each.id for each in review.defects}
    folded = tuple(one.id for each in review.defects for one in each.duplicates if one.id not in heads)
    has_proofs = any(each.best_proof for each in review.defects)
    tests = [Artifact(path=PATCH_FILE, content=review.regression_tests)] if has_proofs else []
    return [*items, *([Removed(pane="frontier", ids=folded)] if folded else []), *tests]


def _headline(review: Review) -> str:
    counts = Counter(each.status for each in review.defects)
    tally = [f"{counts[status]} {status}" for status in STATUSES if counts[status] or status in STATUSES[:3]]
    tally += [f"{len(review.unplaced)} unplaced"] * bool(review.unplaced)
    unread = f"; {counted(len(review.scope.reasons), 'file')} not read" * bool(review.scope.reasons)
    if any(each.fails(review.fail_on or "high") for each in review.defects):
        advice = "Do not merge"
    elif review.why_incomplete:
        advice = "Do not merge yet, the review is incomplete"
    elif review.scope.settings and not review.scope.digests:
        return f"Nothing to review{unread}."
    else:
        doubts = review.unplaced or counts["confirmed"] + counts["unsure"]
        may_hide_code = _MAY_HIDE_CODE.intersection(review.scope.reasons.values())
        advice = "Check before merging" if doubts or may_hide_code else "OK to merge"
    return f"{advice}: {', '.join(tally)}{unread}."


def _summary(review: Review) -> Iterator[str]:
    scope, still_open = review.scope, [each for each in review.defects if each.is_open]
    if gap := review.why_incomplete:
        yield f"**This review is incomplete.** {copyable(gap)}"
    for each in still_open[:_MOST_AT_THE_TOP]:
        yield f"**{each.id}** {_standing(review, each)}: {copyable(each.said.title[:200])}, {_place(each)}"
    if more := still_open[_MOST_AT_THE_TOP:]:
        yield f"And {len(more)} more, below."
    if review.failing:
        yield f"Failing `--fail-on {review.fail_on}`: {', '.join(each.id for each in review.failing)}."
    if review.regression_tests:
        yield "`swarm-tui export last -f patch` gives the tests that reproduced, as regression tests."
    if scope.follows and scope.unchanged:
        yield f"Nothing has changed since review {scope.follows.partition('-')[0]}, whose result stands."
    elif scope.follows:
        ages = Counter(_age(each) for each in review.defects)
        changes = ", ".join(f"{ages[age]} {age}" for age in ("new", "still open", "fixed", "dismissed"))
        read = f"Read again: {scope.read} of {counted(len(scope.digests), 'file')}."
        yield f"Since review {scope.follows.partition('-')[0]}: {changes}. {read}"
    yield from map(copyable, scope.notes)


def _sections(review: Review) -> Iterator[str]:
    for each in (each for each in review.defects if each.is_open):
        yield f"## {each.id} ({_standing(review, each)}): {copyable(each.said.title)}"
        yield from (_place(each), each.spot.code and fenced(each.spot.code))
        yield from (demoted(each.said.detail, 3), _verdicts(each), _evidence(each))
    if review.unplaced:
        yield "## Unplaced\n\nThe file that each of these names was not found, so nobody checked them."
        yield "\n".join(
            f"- {each.said.severity}, {code_span(each.said.file or 'no file')}, by {_who(each.finder)}: "
            f"**{copyable(each.said.title)}** {copyable(each.said.detail)}"
            for each in review.unplaced
        )
    for status in STATUSES[2:]:
        if closed := [each for each in review.defects if each.status == status]:
            yield f"## {status.capitalize()}\n\n" + "\n".join(map(_closed_entry, closed))
    if reasons := review.scope.reasons:
        named = (f"{copyable(path)} ({why})" for path, why in reasons.items())
        yield f"## Not Read\n\nNot reviewed: {', '.join(named)}."
    if not (review.defects or review.unplaced or review.why_incomplete):
        yield "No findings." if review.scope.digests or not review.scope.settings else "No file was read."


def _closed_entry(defect: Defect) -> str:
    votes = defect.voted("fixed" if defect.fixed else "refute")
    reasons = [f"Your reason: {copyable(defect.dismissed)}"] if defect.dismissed else []
    reasons += map(_vote, votes) if defect.dismissed is None else []
    reasons += [defect.best_proof.story] if defect.best_proof else []
    entry = f"- {defect.id} ({defect.severity}): {copyable(defect.said.title)}, {_place(defect)}"
    return "\n  - ".join([entry, *reasons])


def _verdicts(defect: Defect) -> str:
    lines = [f"**Dismissed** by you. {copyable(defect.dismissed)}"] if defect.dismissed is not None else []
    lines.append(f"Found by {_who(defect.finder)}.")
    lines += [defect.best_proof.story] if defect.best_proof else []
    for each in defect.duplicates:
        lines.append(f"Also found by {_who(each.finder)}, as {each.id}: {copyable(each.said.title)}")
    votes = dict.fromkeys(defect.voted("confirm", "refute", "unsure", "fixed"))
    doubters = {vote.seat for vote in votes if vote.verdict != "confirm"} if not defect.is_new else set()
    for vote in votes:  # a seat's doubt does not take back its earlier confirmation, so both show
        lines.append(_vote(vote, earlier=vote.verdict == "confirm" and vote.seat in doubters))
    lines += [] if votes or defect.duplicates else ["No other seat has judged it."]
    return "\n".join(f"- {line}" for line in lines)


def _evidence(defect: Defect) -> str:
    return defect.best_proof.evidence if defect.best_proof else ""


def _vote(vote: Vote, earlier: bool = False) -> str:
    severity = f", as {vote.severity}" if vote.severity and vote.verdict == "confirm" else ""
    when = " in an earlier review" * earlier
    why = copyable(vote.why) or "no reason given"
    return f"**{_VERDICTS[vote.verdict]}**{when} by {_who(vote)}{severity}: {why}"


def _age(defect: Defect) -> str:
    return defect.status if not defect.is_open else "new" if defect.is_new else "still open"


def _standing(review: Review, defect: Defect) -> str:
    """What speaks against a confirmed finding stands right beside the word."""
    proof = defect.best_proof.status if defect.best_proof else ""
    refuters = ", ".join(dict.fromkeys(vote.seat for vote in defect.voted("refute")))
    marks = (
        defect.severity,
        defect.status,
        {"reproduced": "reproduced", "not-reproduced": "but its test passed"}.get(proof),
        refuters and copyable(f"disputed by {refuters}"),
        review.scope.follows and _age(defect),
    )
    return ", ".join(filter(None, marks))


def _place(defect: Defect) -> str:
    return code_span(f"{defect.spot.file}:{defect.spot.line}") + Finding.ANCHOR_NOTES[defect.spot.anchor]


def _who(vote: Vote) -> str:
    return copyable(f"{vote.seat} ({vote.family})")


def _caveats(review: Review) -> Iterator[str]:
    if review.scope.reasons:
        yield f"Not read: {listing([f'{path} ({why})' for path, why in review.scope.reasons.items()])}."
    if review.unplaced:
        titles = listing([one_line(each.said.title, 100) for each in review.unplaced])
        yield f"Reported in files that were not found, and not checked: {titles}."


def _as_finding(review: Review, defect: Defect) -> Finding:
    spot, ranges = defect.spot, review.scope.committed.get(defect.spot.file)
    on_a_line = spot.anchor == "line" and any(first <= spot.line <= last for first, last in ranges or ())
    return Finding(
        **spot.model_dump(include={"file", "line", "anchor", "diff"}),
        **defect.said.model_dump(include={"title", "detail"}),
        id=defect.id,
        status=defect.status,
        severity=defect.severity,
        verdicts=_verdicts(defect),
        is_new=defect.is_new,
        fingerprint=defect.fingerprint,
        in_pull_request=on_a_line or (spot.anchor == "removed" and ranges is not None),
    )
