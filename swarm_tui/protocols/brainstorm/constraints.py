"""Each short-listed candidate is judged against each constraint. Code counts where counting decides."""

import operator
import re
from dataclasses import replace

from swarm_tui.kit import Malformed
from swarm_tui.protocols.brainstorm.pool import Pool
from swarm_tui.protocols.brainstorm.replies import Ruling, Rulings

_NUMBERS = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_BOUNDS = {
    r"at most|no (?:more|longer) than|up to|max(?:imum)?\.?(?: of)?|or (?:fewer|less)|<=|≤": operator.le,
    r"under|(?:fewer|less|shorter) than|<": operator.lt,
    r"at least|min(?:imum)?\.?(?: of)?|or more|>=|≥": operator.ge,
    r"exactly": operator.eq,
}
_BOUND = "|".join(_BOUNDS)
_LIMIT = (
    rf"(?:(?:it|the name|names?) )?(?:(?:must|should) (?:be|have) |is |has )?(?P<before>{_BOUND})? ?"
    rf"(?P<number>\d{{1,6}}|{_NUMBERS}) (?P<unit>letter|char|word)(?:acter)?s?(?: long)?,? ?"
    rf"(?P<after>{_BOUND})?\.?"
)


def check_rulings(pool: Pool, rulings: Rulings) -> None:
    numbers = range(1, len(pool.constraints) + 1)
    given = [(ruling.id, ruling.constraint) for ruling in rulings.rulings]
    for candidate in pool.shortlist:
        for number in numbers:
            if given.count((candidate.id, number)) != 1:
                raise Malformed(f"{candidate.id} needs exactly one ruling on constraint {number}")


def ruled(pool: Pool, rulings: tuple[Ruling, ...]) -> Pool:
    """What nobody has ruled on is unsure."""
    given = {(ruling.id, ruling.constraint): ruling for ruling in rulings}
    final = []
    for candidate in pool.shortlist:
        for number, constraint in enumerate(pool.constraints, 1):
            unjudged = Ruling(id=candidate.id, constraint=number, verdict="unsure", why="Nobody judged it.")
            ruling = given.get((candidate.id, number), unjudged)
            final.append(ruling.model_copy(update=_counted(constraint, candidate.text)))
    return replace(pool, rulings=tuple(final))


def _counted(constraint: str, text: str) -> dict[str, str]:
    """The verdict on a constraint that is nothing but a limit on length, since models miscount."""
    limit = re.fullmatch(_LIMIT, " ".join(constraint.lower().split()))
    bound = limit and (limit["before"] or limit["after"])
    if not limit or not bound:
        return {}
    holds = next(compare for words, compare in _BOUNDS.items() if re.fullmatch(words, bound))
    number = int(limit["number"]) if limit["number"].isdigit() else _NUMBERS.split("|").index(limit["number"])
    size = {"letter": sum(map(str.isalnum, text)), "char": len(text), "word": len(text.split())}[
        limit["unit"]
    ]
    return {"verdict": "kept" if holds(size, number) else "broken", "why": f"Counted by code: {size}."}
