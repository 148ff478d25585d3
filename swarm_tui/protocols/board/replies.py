"""The two replies of a board, and how each is checked."""

import re
from typing import Annotated, Any, Literal

from pydantic import model_validator

from swarm_tui.kit import Answer, AnyCase, Form, Malformed, Many, Phrase, Record, Reply, json_form
from swarm_tui.protocols.board.drafts import action_draft
from swarm_tui.protocols.board.options import CARES, role_name, roles_problem
from swarm_tui.protocols.board.signals import Board, Kind, Move, Verb

_NEEDS = {
    "create": ("kind", "content"),
    "merge_duplicate": ("target_id", "duplicate_id"),
    "reinforce": ("target_id",),
    "object": ("target_id",),
    "resolve": ("target_id",),
}


class Fit(Record):
    fit: Annotated[Literal["good", "bad"], AnyCase]
    why: Phrase = ""
    roles: Many[str] = ()

    @property
    def role_names(self) -> tuple[str, ...]:
        return tuple(map(role_name, self.roles))

    @property
    def roles_problem(self) -> str | None:
        return roles_problem(self.role_names)


class Action(Record):
    action: Annotated[Verb, AnyCase]
    target_id: Annotated[str | None, AnyCase] = None
    duplicate_id: Annotated[str | None, AnyCase] = None
    kind: Annotated[Kind | None, AnyCase] = None
    content: Phrase = ""
    rationale: Phrase = ""
    contradicts: Annotated[str | None, AnyCase] = None

    @model_validator(mode="before")
    @classmethod
    def _only_what_it_needs(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Models fill in every field that they were shown, and put an objection's reason under `content`."""
        verb = str(data.get("action")).strip().lower()
        kept = {key: data[key] for key in ("action", "rationale", *_NEEDS.get(verb, ())) if data.get(key)}
        named = re.search(r"sig-\d+", str(data.get("contradicts")).lower())
        if named and verb in ("create", "reinforce"):
            kept["contradicts"] = named[0]
        if verb != "create" and isinstance(data.get("content"), str):
            kept.setdefault("rationale", data["content"])
        return {"kind": "idea", **kept} if verb == "create" else kept

    def by(self, role: str, tick: int) -> Move:
        return Move(tick=tick, role=role, **self.model_dump())


def move_of(reply: Reply[Action], tick: int) -> Move:
    if isinstance(reply, Answer):
        return reply.value.by(reply.seat.id, tick)
    invalid = reply.kind == "unparseable"
    return Move(tick=tick, role=reply.seat.id, action="invalid" if invalid else "failed", error=reply.error)


def fit_form(needs_roles: bool) -> Form[Fit]:
    def check(fit: Fit) -> None:
        if needs_roles and fit.fit == "good" and fit.roles_problem:
            raise Malformed(f"roles: {fit.roles_problem}")

    schema = Fit.model_json_schema()
    schema["properties"]["roles"]["items"]["enum"] = list(CARES)
    return json_form(Fit, check, schema)


def action_form(snapshot: Board, role: str) -> Form[Action]:
    def check(action: Action) -> None:
        if problem := action_problem(action, snapshot):
            raise Malformed(problem)

    # Hosted APIs want one object at the root, so it is the grammar that branches by action.
    schema = Action.model_json_schema()
    if ids := sorted(signal.id for signal in snapshot.open):
        for field in ("target_id", "duplicate_id", "contradicts"):
            schema["properties"][field]["anyOf"][0]["enum"] = ids
    return json_form(Action, check, schema, lambda data: action_draft(data, snapshot, role))


def action_problem(action: Action, snapshot: Board) -> str | None:
    if action.contradicts and all(signal.id != action.contradicts for signal in snapshot.signals):
        return f"contradicts names {action.contradicts}, which is not on the board; give null, or an id"
    if action.action == "create":
        return None if action.content.strip() else "create needs content"
    statuses = {signal.id: signal.status for signal in snapshot.signals}
    ids = ", ".join(id for id, status in statuses.items() if status == "open")
    cure = f"the open signals are {ids}" if ids else "no signal is open"
    for field in _NEEDS.get(action.action, ()):
        if not (id := getattr(action, field)):
            return f"{action.action} needs {field}; {cure}"
        if statuses.get(id) != "open":
            return f"{id} is {statuses[id]}; {cure}" if id in statuses else f"there is no {id!r}; {cure}"
    if action.action == "merge_duplicate" and action.target_id == action.duplicate_id:
        return "merge_duplicate needs two different signals"
    return None
