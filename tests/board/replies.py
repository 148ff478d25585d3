"""Scripted boards, for `Bench(respond)`."""

TASK = "What should we build first?"
ROLES = ("builder", "critic", "operator")
GOOD_FIT = {"fit": "good", "why": "It is a plan.", "roles": list(ROLES)}
NOOP = {"action": "noop"}


def create(content, kind="idea"):
    return {"action": "create", "kind": kind, "content": content}


def on(action, number, rationale=""):
    return {"action": action, "target_id": f"sig-{number:03}", "rationale": rationale}


def merge(number, duplicate):
    return on("merge_duplicate", number) | {"duplicate_id": f"sig-{duplicate:03}"}


EVENTFUL = [
    [
        create("A calendar with one-click booking"),
        create("Two people can book the same slot", "risk"),
        create("Who handles refunds at night?", "question"),
    ],
    [
        create("Book a slot in one click from a calendar"),
        on("object", 1, "A calendar is weeks of work for two people."),
        on("reinforce", 1, "It needs no support staff."),
    ],
    [
        create("Six of ten customers book by phone today", "evidence"),
        merge(4, 1),
        on("resolve", 3, "Refunds can wait for the morning."),
    ],
]


def playing(ticks, fit=GOOD_FIT):
    """Each tick is a reply for each of ROLES, or an error to raise. After the last, all do nothing."""

    def respond(call):
        if call["role"] == "fit":
            return fit
        reply = ticks[call["round"] - 1][ROLES.index(call["role"])] if call["round"] <= len(ticks) else NOOP
        if isinstance(reply, Exception):
            raise reply
        return reply

    return respond


respond = playing(EVENTFUL)
"""With the default options: every action, and convergence in tick 5, after 16 calls."""
