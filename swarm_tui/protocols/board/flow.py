"""A board, from the verdict on its task to the report."""

from swarm_tui.kit import (
    Answer,
    Line,
    Panel,
    Reply,
    Result,
    Round,
    Rounds,
    Run,
    Seat,
    Setup,
    Stage,
    View,
    check_quorum,
    one_line,
    seats_by_name,
)
from swarm_tui.protocols.board import prompts, report
from swarm_tui.protocols.board.acts import ACT_KINDS, user_moves
from swarm_tui.protocols.board.drafts import arriving
from swarm_tui.protocols.board.items import items_of, task_with_items
from swarm_tui.protocols.board.options import FEWEST_ROLES, MOST_ROLES, MOST_TICKS, USUAL_ROLES, BoardOptions
from swarm_tui.protocols.board.replies import Action, action_form, fit_form, move_of
from swarm_tui.protocols.board.scoring import amend_tick, play_tick
from swarm_tui.protocols.board.signals import QUIET_TICKS, USER, Board, Move
from swarm_tui.protocols.board.view import draw, log


async def run_board(run: Run, options: BoardOptions) -> Result:
    board = Board.opening_with(items_of(run.setup))
    view = View(run, lambda: draw(board))
    view.show("opening", Stage(title="Choosing the roles", then="tick 1"))
    roles, doubt = await choose_roles(run, options)
    panel, roster = Panel.seat(run, seats_by_name(run.setup, roles)), [*roles, USER]
    ticks = Rounds(run, options.ticks, most=MOST_TICKS, may_settle=True, key="t")
    await ticks.confirm("start", "before tick 1", doubt, after=0)
    async for tick in ticks:
        snapshot, from_user = board, user_moves(ticks.taken.acts, board)
        moves = await take_turns(panel, view, tick, snapshot, from_user, options)
        board = play_tick(snapshot, [*moves, *from_user], roster, options.scoring)
        view.show(f"{tick.key}/done", *log(snapshot, board))
        if board.converged:
            tick.settle(unless=[act.kind for act in ACT_KINDS])

    from_user = user_moves(ticks.taken.acts, board)
    if from_user:
        snapshot, board = board, amend_tick(board, from_user, roster, options.scoring)
        view.show("last-acts", *log(snapshot, board))
    ending = report.ending(board, ticks.wrapped_up)
    view.show("ending", Stage(title="Report", last=True), Line(text=ending))
    return report.result(board, ending)


def count_calls(setup: Setup, options: BoardOptions) -> tuple[int, int]:
    """The earliest that a board converges is after the tick that fills it and two quiet ones."""
    roles = len(options.chosen_roles)
    fit = 0 if roles and setup.settings.force else 1
    least = (roles or FEWEST_ROLES) * min(options.ticks, (not options.signals) + QUIET_TICKS)
    return fit + least, fit + (roles or MOST_ROLES) * options.ticks


async def choose_roles(run: Run, options: BoardOptions) -> tuple[tuple[str, ...], str]:
    """Also returns the lead's doubt that the task suits a board, if it has one."""
    roles, doubt = options.chosen_roles, ""
    if roles and run.setup.settings.force:
        return roles, doubt
    verdict = await Panel(run).lead(
        "fit",
        prompts.fit(task_with_items(run.setup)),
        fit_form(needs_roles=not roles),
        seat=run.lead_seat("fit", "lead"),
        section=("Start",),
        otherwise="No node could judge the task",
    )
    fit = verdict.value
    if fit.fit == "bad":
        doubt = f"The lead finds this task a bad fit for a board: {one_line(fit.why, 400).rstrip('.')}."
    return roles or (USUAL_ROLES if fit.roles_problem else fit.role_names), doubt


async def take_turns(
    panel: Panel, view: View, tick: Round, snapshot: Board, from_user: list[Move], options: BoardOptions
) -> list[Move]:
    run = panel.run

    async def take_turn(seat: Seat) -> Reply[Action]:
        prompt = prompts.turn(run.setup.question, snapshot, seat.id, from_user, options.scoring)
        reply = await run.ask(panel.call(tick, seat, seat.id, prompt), action_form(snapshot, seat.id))
        if isinstance(reply, Answer) and reply.value.kind:
            view.update(reply.step, arriving(seat.id, reply.value.kind, reply.value.content))
        return reply

    if options.serial:
        replies = [await take_turn(seat) for seat in panel.seats]
    else:
        replies = await run.each(panel.seats, take_turn)
    moves = [move_of(reply, tick.number) for reply in replies]
    # An invalid action is part of the game, so it takes a tick of failed calls alone to stop the run.
    needed = 1 if all(move.action == "failed" for move in moves) else 0
    check_quorum(run, tick.key, tick.title.lower(), replies, needed)
    return moves
