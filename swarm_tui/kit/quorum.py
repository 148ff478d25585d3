"""What a run does about seats that gave no answer. Every protocol follows these two rules."""

from collections.abc import Iterable, Sequence, Set
from typing import Any, TypeVar

from swarm_tui.domain.facts import Remark
from swarm_tui.domain.run import Answer, Failed, Reply, Run, Stop, failures, families
from swarm_tui.text.plain import one_line

T = TypeVar("T")


def required(reply: Reply[T], otherwise: str) -> Answer[T]:
    """The answer of a step that the run cannot do without. If it failed, the run stops and can be resumed."""
    if isinstance(reply, Failed):
        raise no_answer(otherwise, [reply])
    return reply


def no_answer(what: str, failed: Sequence[Failed]) -> Stop:
    return Stop(f"{what} ({causes(failed)}). Fix the node or swap in another, then resume.", failed)


def causes(failed: Iterable[Failed]) -> str:
    return "; ".join(dict.fromkeys(f"{each.node}: {one_line(each.error, 200)}" for each in failed))


def check_quorum(
    run: Run,
    key: str,
    where: str,
    replies: Sequence[Reply[Any]],
    needed: int = 1,
    heard_before: Set[str] = frozenset(),
) -> None:
    """Stop unless `needed` families answered. Going on, name who is missing and whether that matters.

    `where` follows the word "in", as `round 2` does. If several families were asked and fewer than two
    answered, confidence is reduced. `heard_before` holds families that count without being asked here.
    """
    failed, answered = failures(replies), families(replies)
    heard = answered | heard_before if answered else answered
    if len(heard) < (min(needed, 1) if run.setup.settings.allow_one_family else needed):
        if not heard:
            raise no_answer(f"No seat answered in {where}", failed)
        shortfall = f"{where[0].upper()}{where[1:]} needs answers from two families, and only "
        shortfall += f"{', '.join(sorted(heard))} answered"
        raise (
            no_answer(shortfall, failed) if failed else Stop(f"{shortfall}; resume with --allow-one-family.")
        )

    remarks = [
        Remark(text=f"{each.node if each.seat.by_node else each.seat.id} gave no answer in {where}.")
        for each in failed
    ]
    seated = {reply.seat.node for reply in replies}
    asked = {node.family for node in (*run.setup.nodes, run.setup.lead) if node.name in seated}
    if len(heard) < 2 <= len(asked | heard):
        who = "Only one family" if heard else "No family"
        remarks.append(Remark(text=f"{who} answered in {where}.", reduces_confidence=True))
    run.record(f"{key}/quorum", *remarks)


def doubt_false_quotes(run: Run, answer: Answer[Any], what: str) -> None:
    """A quote that was not found reduces confidence if it is in the text that the user will act on."""
    if any(each.status == "not-found" for each in answer.citations):
        remark = Remark(text=f"The {what} itself has a quote that was not found.", reduces_confidence=True)
        run.record(f"{answer.step}/false-quote", remark)
