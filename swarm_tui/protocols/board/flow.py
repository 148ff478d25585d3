"""A board, from the verdict on its task to the report."""

from collections.abc import Sequence

from swarm_tui.domain.facts import Line, Remark, Result, Stage
from swarm_tui.domain.run import Answer, Call, Failed, GateActs, Reply, Run, Stop, failures
from swarm_tui.domain.seat import Seat
from swarm_tui.domain.setup import Setup
from swarm_tui.protocols.board import compact, prompts, records, report
from swarm_tui.protocols.board.acts import user_moves
from swarm_tui.protocols.board.brief import (
    FEWEST_ROLES,
    MOST_ROLES,
    MOST_TICKS,
    USUAL_ROLES,
    Brief,
    roles_problem,
)
from swarm_tui.protocols.board.drafts import arriving
from swarm_tui.protocols.board.replies import Action, Fit, action_form, fit_form
from swarm_tui.protocols.board.scoring import amend_tick, play_tick
from swarm_tui.protocols.board.signals import QUIET_TICKS, USER, Board, Move
from swarm_tui.text.plain import one_line


async def run_board(run: Run, brief: Brief) -> Result:
    task, board, strict = run.setup.question, Board(), brief.scoring == "strict"
    run.record("opening", Stage(title="Choosing the roles", then="tick 1"), *records.standing(task, board))
    seats, taken = await start(run, brief)
    roster = [*(seat.id for seat in seats), USER]
    wrapped_up, planned = taken.wrap_up, min(brief.ticks + taken.more, MOST_TICKS)
    from_user = user_moves(taken.acts, board)
    while True:
        tick, snapshot = board.tick + 1, board
        run.record(f"t{tick}/stage", records.tick_stage(tick, planned))
        moves = await take_turns(run, seats, snapshot, brief.serial)
        board = play_tick(snapshot, [*moves, *from_user], roster, strict)
        run.record(f"t{tick}/done", *records.played(task, snapshot, board, roster))

        taken = await run.gate(f"t{tick}", f"after tick {tick} of {planned}", after=tick)
        wrapped_up, planned = wrapped_up or taken.wrap_up, min(planned + taken.more, MOST_TICKS)
        from_user = user_moves(taken.acts, board)
        if wrapped_up or tick == planned or (board.converged and not from_user and not taken.more):
            break
    if from_user:
        snapshot, board = board, amend_tick(board, from_user, roster, strict)
        run.record("last-acts", *records.played(task, snapshot, board, roster))
    ending = records.ending(board, wrapped_up)
    run.record("ending", Stage(title="Report", last=True), Line(text=ending))
    return report.result(task, board, ending)


def count_calls(setup: Setup, brief: Brief) -> tuple[int, int]:
    """The earliest that a board converges is after the tick that fills it and two quiet ones."""
    roles = len(brief.chosen_roles)
    fit = 0 if roles and setup.settings.force else 1
    least = (roles or FEWEST_ROLES) * min(brief.ticks, 1 + QUIET_TICKS)
    return fit + least, fit + (roles or MOST_ROLES) * brief.ticks


async def start(run: Run, brief: Brief) -> tuple[list[Seat], GateActs]:
    roles, forced, doubt = brief.chosen_roles, run.setup.settings.force, ""
    if not (roles and forced):
        fit = await judge_fit(run, needs_roles=not roles)
        roles = roles or (USUAL_ROLES if roles_problem(fit.role_names) else fit.role_names)
        if fit.fit == "bad":
            doubt = f"The lead finds this task a bad fit for a board: {one_line(fit.why, 400).rstrip('.')}."
            run.record("fit/doubt", Remark(text=doubt))
    nodes = run.setup.nodes
    seats = [Seat(id=role, node=nodes[index % len(nodes)].name) for index, role in enumerate(roles)]
    run.seat(*seats)
    stop = Stop(f"{doubt} Resume with --force to go on anyway.") if doubt and not forced else None
    asks = f"{doubt} Continue to go on anyway." if stop else ""
    return seats, await run.gate("start", "before tick 1", after=0, asks=asks, unanswered=stop)


async def judge_fit(run: Run, needs_roles: bool) -> Fit:
    task, seat = run.setup.question, run.lead_seat("fit", "lead")
    call = Call("fit", seat, "fit", 0, prompts.fit(task), compact.fit(task), section=("Start",))
    reply = await run.ask(call, fit_form(needs_roles))
    if isinstance(reply, Failed):
        reason = f"No node could judge the task ({one_line(reply.error, 200)}). Resume to ask again."
        raise Stop(reason, caused_by=[reply])
    return reply.value


async def take_turns(run: Run, seats: Sequence[Seat], snapshot: Board, serial: bool) -> list[Move]:
    tick = snapshot.tick + 1
    if serial:
        replies = [await take_turn(run, seat, snapshot) for seat in seats]
    else:
        replies = await run.each(seats, lambda seat: take_turn(run, seat, snapshot))
    moves = [_move(reply, tick) for reply in replies]
    if all(move.action == "failed" for move in moves):
        cause = one_line(moves[0].error or "", 200)
        reason = f"No role answered in tick {tick} ({cause}). Resume to ask again, or swap in another node."
        raise Stop(reason, caused_by=failures(replies))
    return moves


async def take_turn(run: Run, seat: Seat, snapshot: Board) -> Reply[Action]:
    task, role, tick = run.setup.question, seat.id, snapshot.tick + 1
    call = Call(
        step=f"t{tick}/{role}",
        seat=seat,
        role=role,
        round=tick,
        prompt=prompts.turn(task, snapshot, role),
        compact=compact.turn(task, snapshot, role),
        section=records.section(tick),
    )
    reply = await run.ask(call, action_form(snapshot, role))
    if isinstance(reply, Answer) and reply.value.kind:
        run.record(call.step, arriving(role, reply.value.kind, reply.value.content))
    return reply


def _move(reply: Reply[Action], tick: int) -> Move:
    if isinstance(reply, Answer):
        return reply.value.by(reply.seat.id, tick)
    invalid = reply.kind == "unparseable"
    return Move(tick=tick, role=reply.seat.id, action="invalid" if invalid else "failed", error=reply.error)
