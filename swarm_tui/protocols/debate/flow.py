"""A debate, from the blind first round to the seats' sign-off."""

from swarm_tui.kit import (
    ATTACH,
    Answer,
    Call,
    Failed,
    Reply,
    Result,
    Round,
    Run,
    Seat,
    Sections,
    Setup,
    answers,
    doubt_false_quotes,
    required,
    split_sections,
    stated,
)
from swarm_tui.protocols.debate import prompts, records, report, view
from swarm_tui.protocols.debate.options import DebateOptions
from swarm_tui.protocols.debate.panel import STANCES, Debate, Turn, convene
from swarm_tui.protocols.debate.positions import all_agree
from swarm_tui.protocols.debate.quality import expected_of, grade, position_of
from swarm_tui.protocols.debate.replies import Signoff, map_form, signoff_form
from swarm_tui.protocols.debate.requests import ANSWER
from swarm_tui.protocols.debate.signoff import Signed, count_votes, split_statements


async def debate(run: Run, options: DebateOptions) -> Result:
    talk = convene(run, options)
    # These files name the run, so their keys do too: a fork then writes its own.
    run.record(f"opening/{run.id}", *records.opening(talk))
    async for round in talk.rounds:
        take_answers(talk)
        await moderate(talk)  # if the user added this round, the one before it has no note yet
        await talk.panel.each(round, lambda seat: argue(talk, round, seat))  # noqa: B023
        talk.held.append(round)
        run.record(f"{round.key}/done/{run.id}", *records.progress(talk))
        await (map_round(talk, round) if options.is_auto else moderate(talk))
        run.record(f"{round.key}/options", *view.frontier(talk), *view.board(talk))
        if options.is_auto and round.number >= options.fewest_rounds and all_agree(talk):
            round.settle(unless=(ANSWER.kind, ATTACH))
        round.offer = view.offer(talk, round)

    take_answers(talk)
    sections, short_answer = await synthesize(talk)
    signed = await sign_off(talk, sections) if options.signs_off else None
    return report.final_result(talk, sections, short_answer, signed)


def count_calls(setup: Setup, options: DebateOptions) -> tuple[int, int]:
    seats, rounds = len(setup.nodes) if len(setup.nodes) > 1 else len(STANCES), options.planned_rounds
    signoffs = seats * options.signs_off
    if options.is_auto:
        return (seats + 1) * options.fewest_rounds + 1 + signoffs, (seats + 1) * rounds + 1 + signoffs
    notes = rounds - 1 if options.moderated else 0
    return seats * rounds + 1 + notes + signoffs, 2 * (seats * rounds + 1) + notes + signoffs


async def argue(talk: Debate, round: Round, seat: Seat) -> Reply[str]:
    """An answer whose form falls short is asked for once more, except in `auto`, which promises its cost."""
    run, role = talk.run, talk.role_of(seat)
    reply = await run.ask(talk.panel.call(round, seat, role, prompts.answer(talk, seat)))
    if isinstance(reply, Failed):
        turn = Turn(round.number, reply)
    else:
        expected = expected_of(talk, seat, reply.node)
        form = grade(reply.text, expected)
        if not form.passes and not talk.options.is_auto:
            run.record(f"{reply.step}/form", records.asked_again(round, reply, form))
            again = await run.ask(
                talk.panel.call(round, seat, role, prompts.answer(talk, seat, form.faults), "/again")
            )
            if isinstance(again, Answer) and (better := grade(again.text, expected)).beats(form):
                reply, form = again, better
        turn = Turn(round.number, reply, position_of(reply.text, talk.options), form.score)
        run.record(f"{reply.step}/score", records.form_score(reply, form))
    talk.turns[round.number, seat.id] = turn
    run.record(f"{round.key}/{seat.id}/turn", view.arriving(talk, turn), *records.saved_turn(talk, turn))
    return reply


async def map_round(talk: Debate, round: Round) -> None:
    form = map_form([seat.label for seat in talk.panel.seats], needs_options=not talk.options.options)
    step, prompt = f"{round.key}/{talk.moderator.id}", prompts.map_round(talk)
    call = Call(step, talk.moderator, "mapper", round.number, prompt, section=round.section, optional=True)
    talk.maps[round.number] = await talk.run.ask(call, form)
    talk.run.record(f"{round.key}/note", records.note(talk, round.number))


async def moderate(talk: Debate) -> None:
    """Write the note on the latest round, if another round follows and it has none yet."""
    number = len(talk.held)
    if talk.options.moderated and 0 < number < talk.planned and number not in talk.notes:
        call = talk.panel.call(talk.held[-1], talk.moderator, "moderator", prompts.note(talk))
        talk.notes[number] = await talk.run.ask(call)
        talk.run.record(f"r{number}/note", records.note(talk, number))


def take_answers(talk: Debate) -> None:
    talk.answers |= {act.targets[0]: act.text for act in talk.rounds.taken.of(ANSWER.kind)}
    if talk.rounds.taken.acts:
        talk.run.record(f"r{len(talk.held)}/answered", *view.board(talk))


async def synthesize(talk: Debate) -> tuple[Sections, str | None]:
    """Its sections, and its short answer. A missing section gets one repair, and is then marked missing."""
    talk.rounds.planned = len(talk.held)
    talk.run.record("synthesis/stage", *records.synthesis_stage(talk))
    reply = await talk.run.ask(talk.synthesis_call("synthesis", prompts.synthesis(talk)))
    draft = required(reply, "No node could write the synthesis")
    sections, answer = split_sections(draft.text, prompts.SECTIONS, bold=True), stated(draft.text, "ANSWER")
    doubt_false_quotes(talk.run, draft, "synthesis")
    if sections.missing:
        prompt = prompts.synthesis(talk, draft.text, sections.missing)
        if isinstance(repair := await talk.run.ask(talk.synthesis_call("synthesis/repair", prompt)), Answer):
            doubt_false_quotes(talk.run, repair, "synthesis")
            repaired = split_sections(repair.text, prompts.SECTIONS, bold=True)
            bodies = {name: repaired.bodies[name] or body for name, body in sections.bodies.items()}
            preamble = repaired.preamble if any(repaired.bodies.values()) else sections.preamble
            return Sections(preamble, bodies), stated(repair.text, "ANSWER") or answer
    return sections, answer


async def sign_off(talk: Debate, sections: Sections) -> Signed:
    """Each seat that has answered votes on the recommendation, and on each statement of agreement."""
    run, advice = talk.run, sections.bodies[prompts.ADVICE]
    statements, _ = split_statements(sections.bodies[prompts.AGREEMENT])

    async def vote(seat: Seat) -> Reply[Signoff]:
        prompt = prompts.signoff(talk, seat, advice, statements)
        call = Call(f"signoff/{seat.id}", seat, "signoff", len(talk.held), prompt, section=("Sign-off",))
        return await run.ask(call, signoff_form())

    run.record("signoff/stage", records.signoff_stage())
    voters = [seat for seat in talk.panel.seats if advice and talk.last_answer(seat)]
    signed = count_votes(talk.panel.seats, statements, answers(await run.each(voters, vote)))
    run.record("signoff/done", *view.votes(talk, signed), *records.signoff_remarks(signed))
    return signed
