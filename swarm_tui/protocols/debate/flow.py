"""A debate, from the blind first round to the synthesis."""

from swarm_tui.kit import (
    Answer,
    Failed,
    Reply,
    Result,
    Round,
    Run,
    Seat,
    Sections,
    Setup,
    required,
    split_sections,
    stated,
)
from swarm_tui.protocols.debate import prompts, records, report
from swarm_tui.protocols.debate.options import DebateOptions
from swarm_tui.protocols.debate.panel import STANCES, Debate, Turn, convene
from swarm_tui.protocols.debate.quality import expected_of, grade, position_of


async def debate(run: Run, options: DebateOptions) -> Result:
    talk = convene(run, options)
    # These files name the run, so their keys do too: a fork then writes its own.
    run.record(f"opening/{run.id}", *records.opening(talk))
    async for round in talk.rounds:
        await moderate(talk)  # if the user added this round, the one before it has no note yet
        await talk.panel.each(round, lambda seat: argue(talk, round, seat))  # noqa: B023
        talk.held.append(round)
        run.record(f"{round.key}/done/{run.id}", *records.progress(talk))
        await moderate(talk)
    talk.rounds.planned = len(talk.held)
    return report.final_result(talk, *await synthesize(talk))


def count_calls(setup: Setup, options: DebateOptions) -> tuple[int, int]:
    seats = len(setup.nodes) if len(setup.nodes) > 1 else len(STANCES)
    answers_and_synthesis = seats * options.planned_rounds + 1
    notes = options.planned_rounds - 1 if options.moderated else 0
    return answers_and_synthesis + notes, 2 * answers_and_synthesis + notes


async def argue(talk: Debate, round: Round, seat: Seat) -> Reply[str]:
    """An answer whose form falls short is asked for once more, and the better one is kept."""
    run, role = talk.run, talk.role_of(seat)
    reply = await run.ask(talk.panel.call(round, seat, role, prompts.answer(talk, seat)))
    if isinstance(reply, Failed):
        turn = Turn(round.number, reply)
    else:
        expected = expected_of(talk, seat, reply.node)
        form = grade(reply.text, expected)
        if not form.passes:
            run.record(f"{reply.step}/form", records.asked_again(round, reply, form))
            again = await run.ask(
                talk.panel.call(round, seat, role, prompts.answer(talk, seat, form.faults), "/again")
            )
            if isinstance(again, Answer) and (better := grade(again.text, expected)).beats(form):
                reply, form = again, better
        turn = Turn(round.number, reply, position_of(reply.text, talk.options), form.score)
    talk.turns[round.number, seat.id] = turn
    run.record(f"{round.key}/{seat.id}/turn", *records.turn(talk, turn))
    return reply


async def moderate(talk: Debate) -> None:
    """Write the note on the latest round, if another round follows and it has none yet."""
    number = len(talk.held)
    if talk.options.moderated and 0 < number < talk.planned and number not in talk.notes:
        call = talk.panel.call(talk.held[-1], talk.moderator, "moderator", prompts.note(talk))
        talk.notes[number] = await talk.run.ask(call)
        talk.run.record(f"r{number}/note", records.note(number, talk.notes[number]))


async def synthesize(talk: Debate) -> tuple[Sections, str | None]:
    """Its sections, and its short answer. A missing section gets one repair, and is then marked missing."""
    talk.run.record("synthesis/stage", *records.synthesis_stage(talk))
    reply = await talk.run.ask(talk.synthesis_call("synthesis", prompts.synthesis(talk)))
    text = required(reply, "No node could write the synthesis").text
    sections, answer = split_sections(text, prompts.SECTIONS, bold=True), stated(text, "ANSWER")
    if sections.missing:
        prompt = prompts.synthesis(talk, text, sections.missing)
        if isinstance(repair := await talk.run.ask(talk.synthesis_call("synthesis/repair", prompt)), Answer):
            repaired = split_sections(repair.text, prompts.SECTIONS, bold=True)
            bodies = {name: repaired.bodies[name] or body for name, body in sections.bodies.items()}
            preamble = repaired.preamble if any(repaired.bodies.values()) else sections.preamble
            return Sections(preamble, bodies), stated(repair.text, "ANSWER") or answer
    return sections, answer
