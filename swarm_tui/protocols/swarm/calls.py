"""The swarm's three ways of asking: a persona on several nodes, the lead, and a merge."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from swarm_tui.kit import (
    LEAD,
    Answer,
    Call,
    Form,
    Line,
    Prompt,
    Remark,
    Reply,
    Run,
    Seat,
    answers,
    check_quorum,
    failures,
    families,
    no_answer,
    required,
    seat_id,
)
from swarm_tui.protocols.swarm import files, prompts, verdicts
from swarm_tui.protocols.swarm.crew import choose_nodes, free_nodes, pool_of, width_of
from swarm_tui.protocols.swarm.domains import GROUPS, REVIEW, REVISE, SENIOR, SYNTHESIS
from swarm_tui.protocols.swarm.merges import Accord, Merge, merge_form
from swarm_tui.protocols.swarm.work import Judgment, Place, Swarm

T = TypeVar("T")
A = TypeVar("A", bound=Accord)

OUTPUT: Form[str] = Form(str, str, shortest=verdicts.SHORTEST_OUTPUT)
_HIGH_STAKES = (SYNTHESIS, REVISE, REVIEW, SENIOR)


async def ask_group(
    work: Swarm,
    place: Place,
    role: str,
    parts: prompts.Parts,
    form: Form[str] = OUTPUT,
    *,
    alone: bool = False,
    critical: bool = False,
    turn: int = 0,
    share: files.Share | None = None,
) -> list[Reply[str]]:
    """One persona on nodes of different families, side by side. Without `share`, they get every file."""
    if work.halted:
        raise work.halted
    run, persona, pool = work.run, work.cast[role], pool_of(work.run.setup)
    width = 1 if alone else width_of(run.setup, work.options.nodes_a_persona)
    turn += GROUPS.index(role) if role in GROUPS else 0
    nodes = choose_nodes(pool, width, turn, critical or role in _HIGH_STAKES)
    names = _short_names([node.name for node in pool])
    settled = [asyncio.get_running_loop().create_future() for _ in nodes]

    def retries_of(index: int) -> Callable[[], Awaitable[list[str]]]:
        async def free() -> list[str]:
            # Earlier seats choose first, so that who gets a free family never depends on who failed first.
            earlier = [await asyncio.shield(each) for each in settled[:index]]
            return free_nodes(pool, {node.family for node in nodes} | families(earlier))

        return free

    async def ask(index: int) -> Reply[str]:
        name = names[nodes[index].name]
        call = Call(
            step=f"{place.key}/{name}",
            seat=Seat(id=f"{role}-{name}", node=nodes[index].name, title=persona.id, by_node=True),
            role=role,
            round=place.phase,
            prompt=prompts.for_persona(work, role, parts),
            section=(*place.section, persona.id),
            retry_on=retries_of(index),
            pause_point=place.phase == 3,
            topic=place.task,
        )
        try:
            reply = await (_ask_with_share(run, call, form, share) if share else run.ask(call, form))
            settled[index].set_result(reply)
        finally:
            settled[index].cancel()
        return reply

    replies = await run.each(range(len(nodes)), ask)
    work.consulted.setdefault(place.phase, {}).setdefault(persona.id, set()).update(
        f"{answer.node} ({answer.family})" for answer in answers(replies)
    )
    _halt_on_breach(work, replies)
    check_quorum(run, place.key, place.title, replies, needed=0)
    return replies


async def _ask_with_share(run: Run, call: Call, form: Form[str], share: files.Share) -> Reply[str]:
    """A seat may ask once for more files."""
    reply = await run.ask(replace(call, prompt=share.put_into(call.prompt)), share.accepting_requests(form))
    if isinstance(reply, Answer) and share.is_request(reply.text):
        prompt = share.after_request(reply.text).put_into(call.prompt)
        return await run.ask(replace(call, step=f"{call.step}/with-files", prompt=prompt), form)
    return reply


async def ask_lead(work: Swarm, place: Place, role: str, prompt: Prompt, form: Form[T]) -> Reply[T]:
    if work.halted:
        raise work.halted
    seat = work.run.lead_seat(LEAD).model_copy(update={"by_node": True})
    call = Call(
        place.key,
        seat,
        role,
        place.phase,
        prompt,
        section=place.section,
        pause_point=place.phase == 3,
        topic=place.task,
    )
    reply = await work.run.ask(call, form)
    _halt_on_breach(work, [reply])
    return reply


async def merge(work: Swarm, place: Place, outputs: Sequence[Answer[str]], headings: Sequence[str]) -> Merge:
    parts = prompts.anonymous(work.run.shuffled(place.key, outputs), "Output")
    reply = await ask_lead(work, place, "merge", prompts.merge(work, parts, headings), merge_form(headings))
    return take_accord(work, place, required(reply, "No node could merge the outputs"), len(outputs))


def take_accord(work: Swarm, place: Place, answer: Answer[A], outputs: int) -> A:
    accord = answer.value
    if outputs < 2 and accord.agreement == "AGREED":  # one output agrees with nothing
        accord = accord.model_copy(update={"agreement": "UNCERTAIN"})
    work.accords[place.phase] = accord
    agreed = accord.agreement == "AGREED"
    text = f"Agreement: {accord.agreement}" + ("" if outputs > 1 else ", with only one output")
    line = Line(text=text, tone="good" if agreed else "warning", section=place.section, step=answer.step)
    remark = Remark(
        text=f"The outputs merged in {place.title} were {accord.agreement}.", reduces_confidence=True
    )
    work.run.record(f"{place.key}/accord", *([line] if agreed else [line, remark]))
    return accord


def judge(
    work: Swarm, place: Place, role: str, replies: Sequence[Reply[str]], words: Sequence[str]
) -> Judgment | None:
    """The worst verdict counts, and a malformed one is the worst there is. None if nobody gave one."""
    malformed = tuple(each for each in failures(replies) if each.kind == "unparseable")
    given = [(each, each.value, "") for each in answers(replies)]
    all_given: list[tuple[Reply[str], str, str]] = [
        *given,
        *((each, words[-1], " (unparseable)") for each in malformed),
    ]
    if not all_given:
        return None
    section = (*place.section, work.cast[role].id)
    lines = [
        Line(
            text=f"{reply.node}: {verdict}{mark}",
            tone="good" if verdict == words[0] else "bad",
            section=section,
            seat=reply.seat.id,
            step=reply.step,
        )
        for reply, verdict, mark in all_given
    ]
    remarks = [
        Remark(
            text=f"The verdict of {each.node} in {place.title} was unparseable, and counts as {words[-1]}."
        )
        for each in malformed
    ]
    work.run.record(f"{place.key}/verdicts", *lines, *remarks)
    against = [reply.text for reply, verdict, _ in all_given if verdict != words[0]]
    warnings = (verdicts.warning_in(reply.text) for reply, verdict, _ in all_given if verdict == words[0])
    return Judgment(
        verdict=verdicts.worst([verdict for _, verdict, _ in all_given], words),
        findings=tuple(work.run.shuffled(place.key, against)),
        unparseable=malformed if len(against) == len(malformed) else (),
        warnings=tuple(dict.fromkeys(filter(None, warnings))),
    )


def usable(replies: Sequence[Reply[str]], what: str) -> list[Answer[str]]:
    if not (found := answers(replies)):
        raise no_answer(f"{what} gave no usable output", failures(replies))
    return found


def _halt_on_breach(work: Swarm, replies: Sequence[Reply[T]]) -> None:
    if breaches := [each for each in failures(replies) if each.kind in ("violation", "gone")]:
        what = "A node broke a safety rule" if breaches[0].kind == "violation" else "A node's runner is gone"
        work.halted = no_answer(what, breaches)
        raise work.halted


def _short_names(nodes: Sequence[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for node in nodes:
        names[node] = seat_id(
            node, {"merge", "select", *names.values()}
        )  # the lead's steps stand beside them
    return names
