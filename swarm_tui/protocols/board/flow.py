"""A board, from the verdict on its task to the report."""

from swarm_tui.kit import (
    Answer,
    Call,
    Line,
    Panel,
    Remark,
    Reply,
    Result,
    Round,
    Rounds,
    Run,
    Seat,
    Setup,
    Stage,
    Stop,
    check_quorum,
    one_line,
    required,
    seats_by_name,
)
from swarm_tui.protocols.board import prompts, records, report
from swarm_tui.protocols.board.acts import ACT_KINDS, user_moves
from swarm_tui.protocols.board.drafts import arriving
from swarm_tui.protocols.board.items import items_of, task_with_items
from swarm_tui.protocols.board.options import (
    FEWEST_ROLES,
    MOST_ROLES,
    MOST_TICKS,
    USUAL_ROLES,
    BoardOptions,
    roles_problem,
)
from swarm_tui.protocols.board.replies import Action, Fit, action_form, fit_form
from swarm_tui.protocols.board.scoring import amend_tick, play_tick
from swarm_tui.protocols.board.signals import QUIET_TICKS, USER, Board, Move


async def run_board(run: Run, options: BoardOptions) -> Result:
    board = Board.opening_with(items_of(run.setup))
    run.record("opening", Stage(title="Choosing the roles", then="tick 1"), *records.standing(board))
    rounds = Rounds(run, options.ticks, most=MOST_TICKS, may_settle=True, key="t")
    panel = await start(run, options, rounds)
    roster = [*(seat.id for seat in panel.seats), USER]
    async for tick in rounds:
        snapshot, from_user = board, user_moves(rounds.taken.acts, board)
        moves = await take_turns(panel, tick, snapshot, from_user, options)
        board = play_tick(snapshot, [*moves, *from_user], roster, options.scoring)
        run.record(f"{tick.key}/done", *records.played(snapshot, board, roster))
        if board.converged:
            tick.settle(unless=[each.kind for each in ACT_KINDS])

    if from_user := user_moves(rounds.taken.acts, board):
        snapshot, board = board, amend_tick(board, from_user, roster, options.scoring)
        run.record("last-acts", *records.played(snapshot, board, roster))
    ending = records.ending(board, rounds.wrapped_up)
    run.record("ending", Stage(title="Report", last=True), Line(text=ending))
    return report.result(board, ending)


def count_calls(setup: Setup, options: BoardOptions) -> tuple[int, int]:
    """The earliest that a board converges is after the tick that fills it and two quiet ones."""
    roles = len(options.chosen_roles)
    fit = 0 if roles and setup.settings.force else 1
    least = (roles or FEWEST_ROLES) * min(options.ticks, (not options.signals) + QUIET_TICKS)
    return fit + least, fit + (roles or MOST_ROLES) * options.ticks


async def start(run: Run, options: BoardOptions, rounds: Rounds) -> Panel:
    roles, forced, doubt = options.chosen_roles, run.setup.settings.force, ""
    if not (roles and forced):
        fit = await judge_fit(run, needs_roles=not roles)
        roles = roles or (USUAL_ROLES if roles_problem(fit.role_names) else fit.role_names)
        if fit.fit == "bad":
            doubt = f"The lead finds this task a bad fit for a board: {one_line(fit.why, 400).rstrip('.')}."
            run.record("fit/doubt", Remark(text=doubt))
    panel = Panel.seat(run, seats_by_name(run.setup, roles))
    stop = Stop(f"{doubt} Resume with --force to go on anyway.") if doubt and not forced else None
    asks = f"{doubt} Continue to go on anyway." if stop else ""
    rounds.take(await run.gate("start", "before tick 1", after=0, asks=asks, unanswered=stop))
    return panel


async def judge_fit(run: Run, needs_roles: bool) -> Fit:
    call = Call(
        "fit",
        run.lead_seat("fit", "lead"),
        "fit",
        0,
        prompts.fit(task_with_items(run.setup)),
        section=("Start",),
    )
    return required(await run.ask(call, fit_form(needs_roles)), "No node could judge the task").value


async def take_turns(
    panel: Panel, tick: Round, snapshot: Board, from_user: list[Move], options: BoardOptions
) -> list[Move]:
    run = panel.run

    async def take_turn(seat: Seat) -> Reply[Action]:
        call = panel.call(
            tick,
            seat,
            seat.id,
            prompts.turn(run.setup.question, snapshot, seat.id, from_user, options.scoring),
        )
        reply = await run.ask(call, action_form(snapshot, seat.id))
        if isinstance(reply, Answer) and reply.value.kind:
            run.record(call.step, arriving(seat.id, reply.value.kind, reply.value.content))
        return reply

    replies = (
        [await take_turn(seat) for seat in panel.seats]
        if options.serial
        else await run.each(panel.seats, take_turn)
    )
    moves = [_move(reply, tick.number) for reply in replies]
    # An invalid action is part of the game, so it takes a tick of failed calls alone to stop the run.
    check_quorum(
        run, tick.key, tick.title.lower(), replies, needed=all(move.action == "failed" for move in moves)
    )
    return moves


def _move(reply: Reply[Action], tick: int) -> Move:
    if isinstance(reply, Answer):
        return reply.value.by(reply.seat.id, tick)
    invalid = reply.kind == "unparseable"
    return Move(tick=tick, role=reply.seat.id, action="invalid" if invalid else "failed", error=reply.error)
