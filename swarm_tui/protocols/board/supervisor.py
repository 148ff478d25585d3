"""The board's plain alternative: a supervisor plans, delegates to the same roles, and decides."""

from swarm_tui.kit import Failed, Prompt, Reply, Run, Seat, quoted, template
from swarm_tui.kit.comparing import Alternative, ask_unseen
from swarm_tui.protocols.board.items import task_with_items
from swarm_tui.protocols.board.options import CARES, FEWEST_ROLES, MOST_ROLES
from swarm_tui.protocols.board.prompts import shared

PERSONA = "You supervise a small team, and the decision is yours."
PLAN = "Plan the work: give each of these roles one question to answer. The roles: {roles}."
DELEGATE = "Answer what the plan asks of the {role}, concretely and briefly."
DECIDE = """\
Decide. Under `## Top recommendations` and `## Top risks`, give up to three bullets each, the strongest \
first, and each one concrete sentence."""


async def supervise(run: Run) -> Reply[str]:
    allowed = len(run.asked)  # it makes no more calls than the board did
    seats = sorted({call.seat for call in run.asked if not call.seat.lead}, key=lambda seat: seat.id)
    supervisor = run.lead_seat("supervisor")

    async def ask(step: str, seat: Seat, role: str, persona: str, task: str, *parts: str) -> Reply[str]:
        prompt = _prompt(persona, task, task_with_items(run.setup), parts)
        return await ask_unseen(run, step, seat, role, prompt)

    seats = seats[: allowed - 2]
    roles = ", ".join(seat.id for seat in seats)
    plan = await ask("plan", supervisor, "supervisor", PERSONA, PLAN.format(roles=roles))
    if isinstance(plan, Failed):
        return plan
    briefing = quoted("plan", plan.text)

    async def delegate(seat: Seat) -> str:
        persona = f"You are the {seat.id}. You care for {CARES[seat.id]}."
        reply = await ask(seat.id, seat, "delegate", persona, DELEGATE.format(role=seat.id), briefing)
        if isinstance(reply, Failed):
            return f"The {seat.id} gave none."
        return quoted("report", reply.text, seat.id)

    reports = await run.each(seats, delegate)
    return await ask("decide", supervisor, "supervisor", PERSONA, DECIDE, briefing, *reports)


@template
def _prompt(persona: str, ask: str, task: str, parts: tuple[str, ...]) -> Prompt:
    return Prompt(persona, ask, shared(task), parts)


SUPERVISOR = Alternative("a supervisor", supervise, (FEWEST_ROLES, MOST_ROLES + 2))
