"""Agreement is counted from the seats' own votes, and never taken from the moderator's prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import indent
from typing import get_args

from pydantic import JsonValue

from swarm_tui.kit import Call, Fact, Item, Remark, Seat, Stage, answers, paragraphs
from swarm_tui.kit.markdown import bullets, literal, scan, without_emphasis, without_quotes
from swarm_tui.protocols.debate import prompts
from swarm_tui.protocols.debate.panel import ADVICE, AGREEMENT, DISAGREEMENT, Debate, Synthesis
from swarm_tui.protocols.debate.replies import Vote, signoff_form

_STANDS = {"disagree": "dissents", "unsure": "is unsure"}
_CELLS = {"agree": "✓", "disagree": "✗", "unsure": "?"}
_NO_REASON = "no reason given"
_LIST_ITEM = re.compile(r" ?(?:[-*+•]|\d{1,3}[.)])\s++(.*)")
_NOTHING = re.compile(r"\W*(?:none|nothing|n/a)\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Votes:
    """On the recommendation, or on one statement."""

    id: str
    text: str
    cast: dict[str, tuple[Vote, str]]
    """By seat, with its reason."""
    silent: list[str]

    def of(self, vote: Vote) -> list[str]:
        return [seat for seat, (given, _) in self.cast.items() if given == vote]

    @property
    def reservations(self) -> list[tuple[str, str]]:
        """For each seat that does not agree, where it stands and why."""
        cast = self.cast.items()
        return [(f"**{seat} {_STANDS[vote]}:**", why) for seat, (vote, why) in cast if vote != "agree"]

    def as_json(self) -> dict[str, JsonValue]:
        return {**{vote: [*self.of(vote)] for vote in get_args(Vote)}, "silent": [*self.silent]}

    def as_bullet(self, title: str) -> str:
        agreed = f"Agreed: {', '.join(self.of('agree')) or 'no seat'}."
        if self.silent:
            agreed += f" No vote: {', '.join(self.silent)}."
        reasons = (f"{stand} {literal(why) or _NO_REASON}" for stand, why in self.reservations)
        return "- " + indent(f"{title}\n{bullets([agreed, *reasons])}", "  ").lstrip()


@dataclass(frozen=True)
class Signed:
    talk: Debate
    recommendation: Votes
    statements: list[Votes]
    is_weak: bool
    """Fewer than two families agree with the recommendation."""

    def facts(self) -> Iterator[Fact]:
        """The votes as a grid on the Board."""
        names = self.talk.panel.with_names
        for rank, votes in enumerate((self.recommendation, *self.statements)):
            reasons = [
                f"**{seat}** {vote}: {literal(why) or _NO_REASON}" for seat, (vote, why) in votes.cast.items()
            ]
            cells = {seat: _CELLS[vote] for seat, (vote, _) in votes.cast.items()}
            yield Item(
                pane="board",
                id=votes.id,
                text=names(without_emphasis(without_quotes(votes.text, lambda _: True))),
                state="denied" if votes.of("disagree") else "",
                tone="warning" if votes.of("disagree") else "plain",
                rank=rank,
                cells=cells | dict.fromkeys(votes.silent, "silent"),
                detail=names(bullets([*reasons, *(f"**{seat}** gave no vote" for seat in votes.silent)])),
            )
        for seat in self.recommendation.silent:
            yield Remark(text=f"{seat} gave no sign-off, and is not counted as agreeing.")
        if self.is_weak:
            yield Remark(
                text="Fewer than two families agree with the recommendation.", reduces_confidence=True
            )

    def points(self) -> Iterator[str]:
        """For the summary under the headline."""
        votes = self.recommendation
        silent = f" No vote from {', '.join(votes.silent)}." if votes.silent else ""
        reduced = " Confidence is reduced." if self.is_weak else ""
        yield f"**Backed by** {', '.join(votes.of('agree')) or 'no seat'}.{silent}{reduced}"
        for stand, why in votes.reservations:
            yield f"{stand} {self.talk.short(why) or _NO_REASON}"
        denied = [votes for votes in self.statements if votes.of("disagree")]
        if denied:
            listed = "; ".join(f"{votes.id} by {', '.join(votes.of('disagree'))}" for votes in denied)
            claim = self.talk.short(denied[0].text, 70)
            yield f"**The synthesis overstated agreement.** Denied: {listed}. {denied[0].id} is “{claim}”"

    def sections(self, written: dict[str, str]) -> dict[str, str]:
        """A statement that any seat denies moves to Areas of Disagreement, with that seat's reason."""
        agreed, denied = list[str](), list[str]()
        if self.recommendation.reservations:
            denied.append(self.recommendation.as_bullet("**The recommendation**"))
        for votes in self.statements:
            (denied if votes.of("disagree") else agreed).append(
                votes.as_bullet(f"**{votes.id}** {votes.text}")
            )
        bodies = dict(written)
        if written[AGREEMENT]:
            prose = split_statements(written[AGREEMENT])[1]
            unvoted = prose and f"*The moderator also wrote this, on which no seat voted:* {prose}"
            bodies[AGREEMENT] = paragraphs("\n".join(agreed) or "No statement of agreement stands.", unvoted)
        if denied:
            before = written[DISAGREEMENT]
            before = before and f"What the moderator wrote, before that vote:\n\n{before}"
            bodies[DISAGREEMENT] = paragraphs("From the seats' sign-off:", "\n".join(denied), before)
        return bodies

    def outcome(self) -> dict[str, JsonValue]:
        names = self.talk.panel.with_names
        statements: list[JsonValue] = [
            {"id": votes.id, "text": names(votes.text), **votes.as_json()} for votes in self.statements
        ]
        return {"signoff": self.recommendation.as_json(), "statements": statements}


async def sign_off(talk: Debate, synthesis: Synthesis) -> Signed:
    """Each seat that has answered votes on the recommendation, and on each statement of agreement.

    A seat that gives no sign-off, or passes over a statement, is silent on it.
    """
    advice, seats = synthesis.bodies[ADVICE], talk.panel.seats
    statements, _ = split_statements(synthesis.bodies[AGREEMENT])

    def call(seat: Seat) -> Call:
        prompt = prompts.signoff(talk, seat, advice, statements)
        return Call(f"signoff/{seat.id}", seat, "signoff", len(talk.held), prompt, section=("Sign-off",))

    def votes(id: str, text: str, cast: dict[str, tuple[Vote, str]]) -> Votes:
        return Votes(id, text, cast, silent=[seat.id for seat in seats if seat.id not in cast])

    def on_statement(id: str) -> dict[str, tuple[Vote, str]]:
        verdicts = ((answer.seat.id, verdict) for answer in given for verdict in answer.value.statements)
        return {seat: (verdict.verdict, verdict.why) for seat, verdict in verdicts if verdict.id == id}

    talk.run.record("signoff/stage", Stage(title="Sign-off", last=True))
    voters = [seat for seat in seats if advice and talk.last_answer(seat)]
    given = answers(await talk.panel.ask_all((call(seat), signoff_form()) for seat in voters))
    on_advice = {answer.seat.id: (answer.value.recommendation, answer.value.why) for answer in given}
    return Signed(
        talk,
        recommendation=votes("advice", "The recommendation", on_advice),
        statements=[votes(id, text, on_statement(id)) for id, text in statements.items()],
        is_weak=len({answer.family for answer in given if answer.value.recommendation == "agree"}) < 2,
    )


def split_statements(section: str) -> tuple[dict[str, str], str]:
    """The list items under Areas of Agreement by id, and the prose around them.

    If there is no list, each paragraph is a statement.
    """
    items: list[list[str]] = []
    prose: list[list[str]] = [[]]
    current, after_gap = prose[0], False
    for line, in_code in scan(section):
        if not in_code and (item := _LIST_ITEM.fullmatch(line)):
            items.append(current := [item[1]])
        elif after_gap and line[:1].strip() and not in_code:
            prose.append(current := [line])
        else:
            current.append(line)
        after_gap = not line.strip()
    statements, rest = _texts(items), _texts(prose)
    if not statements:
        statements, rest = rest, []
    statements = [text for text in statements if not _NOTHING.fullmatch(text)]
    claims = (text for text in rest if not text.rstrip("* ").endswith((":", "：")))  # no lead-in to the list
    return {f"a{number}": text for number, text in enumerate(statements, 1)}, paragraphs(*claims)


def _texts(blocks: list[list[str]]) -> list[str]:
    return [*filter(None, ("\n".join(lines).strip() for lines in blocks))]
