"""The rules of a tick."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarm_tui.protocols.board.replies import Action, action_problem
from swarm_tui.protocols.board.scoring import play_tick
from swarm_tui.protocols.board.signals import Board, Move
from tests.board.games import games
from tests.board.replies import NOOP, ROLES, create, merge, on

THREE = [create("a"), create("b", "risk"), create("c")]
QUIET = [NOOP] * 3


def moves(board, replies):
    """As the flow makes them: what does not hold against the snapshot is invalid."""
    actions = zip(ROLES, map(Action.model_validate, replies), strict=True)
    return [
        Move(tick=0, role=role, action="invalid") if action_problem(action, board) else action.by(role, 0)
        for role, action in actions
    ]


def play(*ticks, scoring="standard"):
    board = Board()
    for replies in ticks:
        board = play_tick(board, moves(board, replies), ROLES, scoring)
    return board


def strengths(board):
    return [signal.strength for signal in board.signals]


def test_the_worked_table():
    ticks = [THREE, [create("d"), on("object", 1), on("reinforce", 3)], QUIET, QUIET]
    boards = [play(*ticks[:count]) for count in (1, 2, 3, 4)]
    assert [(strengths(board), board.converged) for board in boards] == [
        ([50, 50, 50], False),
        ([35, 45, 70, 50], False),
        ([30, 40, 65, 45], False),
        ([25, 35, 60, 40], True),
    ]


def test_an_objection_revives_an_idle_signal_unless_scoring_is_strict():
    ticks = [THREE, *[QUIET] * 4, [NOOP, on("object", 1), NOOP]]
    assert play(*ticks).signals[0].strengths[-2:] == (30, 35)
    assert play(*ticks, scoring="strict").signals[0].strengths[-2:] == (30, 10)


def test_the_stronger_signal_survives_a_merge_and_takes_what_was_aimed_at_the_other():
    board = play(THREE, [on("reinforce", 3), NOOP, NOOP], [on("object", 1), merge(1, 3), NOOP], QUIET)
    lost, _, kept = board.signals
    assert (lost.status, lost.links, lost.objection, lost.strength) == ("discarded", ("sig-003",), 0, 50)
    assert (kept.links, kept.objection) == (("sig-001",), 15)
    assert (kept.backers, kept.support) == (("operator", "builder"), 70)


def test_on_a_tie_the_lower_id_survives_and_a_new_backer_adds_support():
    board = play(THREE, [merge(3, 1), merge(1, 3), merge(2, 3)])
    assert [(each.status, each.support) for each in board.signals] == [
        ("open", 70),
        ("discarded", 50),
        ("discarded", 50),
    ]
    assert [move.changed for move in board.moves[3:]] == [("sig-001", "sig-003"), (), ("sig-001", "sig-002")]


def test_a_resolved_signal_keeps_the_strength_of_the_tick_that_closed_it():
    board = play(THREE, QUIET, [on("resolve", 1), on("reinforce", 1), NOOP], QUIET, QUIET)
    assert (board.signals[0].status, board.signals[0].strengths) == ("resolved", (50, 45, 70))


def test_a_move_of_exactly_a_tenth_is_quiet_and_more_is_not():
    objection = [NOOP, on("object", 1), NOOP]
    assert play(THREE, QUIET, objection).quiet_ticks == 2
    assert play(THREE, objection).quiet_ticks == 0


def test_an_empty_board_never_converges():
    assert not play(QUIET, QUIET, QUIET).converged


@given(games, st.sampled_from(["standard", "strict", "independent"]))
def test_strength_stays_between_0_and_1(ticks, scoring):
    board = play(*ticks, scoring=scoring)
    assert all(0 <= each <= 100 for signal in board.signals for each in signal.strengths)


def test_strength_is_held_at_both_ends_while_its_terms_go_on():
    high, low, _ = play(THREE, [on("reinforce", 1)] * 3, *[[on("object", 2)] * 3] * 2).signals
    assert (high.support, high.strengths, low.objection, low.strength) == (110, (50, 100, 100, 100), 90, 0)


@given(games, st.randoms())
@pytest.mark.slow
def test_the_order_of_arrival_never_matters(ticks, dice):
    board = Board()
    for replies in ticks:
        board = play_tick(board, dice.sample(moves(board, replies), 3), ROLES)
    assert board == play(*ticks)
