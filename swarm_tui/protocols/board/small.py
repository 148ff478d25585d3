"""The board's prompts for a small model.

Shown a list of actions, such a model takes the first. So it is asked for its opinion of a signal that it
has not yet acted on, and names its action last. It agrees with anything, unless it is told to find a flaw.
"""

from collections.abc import Sequence
from typing import NamedTuple

from swarm_tui.kit import Prompt, one_line, paragraphs, quoted
from swarm_tui.kit.small import grammar, json_of, json_words, prose
from swarm_tui.protocols.board.options import USUAL_ROLES
from swarm_tui.protocols.board.prompts import users_moves
from swarm_tui.protocols.board.replies import Action, Fit
from swarm_tui.protocols.board.signals import Board, Kind, Move, Signal

_WORDS, _TOKENS, _CONTENT_CHARS, _QUOTE_CHARS, _TASK_CHARS = 40, 250, 200, 80, 300

_MOST_SIGNALS = 12
_WANTS = {"good": ("advice", "a plan", "ideas", "a review"), "bad": ("a calculation", "a fact")}
_WEIGH = (
    'Pick one proposal. As "rationale", say in one short sentence why it would work or not. Then set '
    '"action" to "reinforce" if you agree with it, or "object" if you disagree. Reply in JSON.'
)
_FIND_FAULT = (
    'Pick the weakest proposal. As "rationale", name its worst flaw in one short sentence. Then set '
    '"action" to "object" if that flaw matters, or "reinforce" if it does not. Reply in JSON.'
)


class _Stance(NamedTuple):
    persona: str
    brings: str
    kind: Kind
    opening: str = ""


_STANCES = {
    "builder": _Stance("You are a practical builder.", "Give one specific answer", "idea", "We should "),
    "critic": _Stance("You are a harsh critic.", "Name the main risk", "risk", "The main risk is that "),
    "operator": _Stance("You run things day to day.", "Give the answer that is easiest to keep up", "idea"),
    "user-advocate": _Stance("You speak for the users.", "Give the answer that users would love", "idea"),
    "synthesizer": _Stance("You look for middle ways.", "Give one balanced answer", "idea"),
    "investigator": _Stance("You doubt everything.", "Say what is unknown", "question", "We need to know "),
}


def fit(task: str) -> Prompt:
    first, second = USUAL_ROLES[:2]
    roles = [first, second, tuple(role for role in _STANCES if role not in (first, second))]
    verdicts = (
        json_of(Fit, why=tuple(f"It asks for {want}." for want in wants), fit=fit, roles=roles)
        for fit, wants in _WANTS.items()
    )
    ask = "What does this task ask for: advice, a plan, ideas, a review, a calculation or a fact?"
    form = grammar(tuple(verdicts))
    return Prompt("", ask, quoted("task", task), grammar=form, max_tokens=_TOKENS, temperature=0)


def turn(task: str, snapshot: Board, role: str, from_user: Sequence[Move], scoring: str) -> Prompt:
    stance = _STANCES[role]
    judged = {id for move in snapshot.moves if move.role == role for id in move.changed}
    fresh = [signal for signal in snapshot.open if signal.id not in judged][:_MOST_SIGNALS]
    content = json_words(_WORDS, stance.opening, least=4)
    create = json_of(Action, action="create", kind=stance.kind, content=content)
    if not snapshot.open:
        ask, form = f'{stance.brings}, in one short sentence. Reply in JSON, with it as "content".', create
    elif fresh:
        doubts = stance.kind != "idea"
        ask = _FIND_FAULT if doubts else _WEIGH
        form = prose(tuple(_opinion(signal, "Its worst flaw is " if doubts else "") for signal in fresh))
    else:
        ask = 'Reply in JSON. If the proposals cover the task, "action" is "noop". If not, "create" one.'
        form = prose((json_of(Action, action="noop"), create))
    listed = [f"{signal.id}: {one_line(signal.content, _CONTENT_CHARS)}" for signal in fresh]
    listed = listed or [one_line(signal.content, _CONTENT_CHARS) for signal in snapshot.open[:_MOST_SIGNALS]]
    return Prompt(
        persona="",
        shared=quoted("task", task),
        parts=(*([quoted("proposals", "\n".join(listed))] if snapshot.open else []), *users_moves(from_user)),
        # It heeds little of the opening, so the task stands next to the instruction again.
        ask=paragraphs(quoted("task", one_line(task, _TASK_CHARS)), f"{stance.persona} {ask}"),
        grammar=grammar(form),
        max_tokens=_TOKENS,
        # Asked the same every tick, it would sooner or later create by chance, and no board would settle.
        temperature=0 if snapshot.open and not fresh else None,
    )


def _opinion(signal: Signal, opening: str) -> str:
    """It forgets what an id stands for, unless it has just written the words."""
    return json_of(
        Action,
        target_id=signal.id,
        proposal=one_line(signal.content, _QUOTE_CHARS),
        rationale=json_words(_WORDS, opening, least=4),
        action=("reinforce", "object", "noop"),
    )
