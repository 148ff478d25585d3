"""A debate, from the blind first round to the synthesis."""

from swarm_tui.domain.facts import Remark, Result
from swarm_tui.domain.run import Answer, Failed, Run, Stop, failures, families
from swarm_tui.domain.setup import Setup
from swarm_tui.protocols.debate import calls, records
from swarm_tui.protocols.debate.brief import MOST_ROUNDS, Brief
from swarm_tui.protocols.debate.panel import LONE_NODE_STANCES, Advisor, Debate, Round, Turn, convene
from swarm_tui.protocols.debate.prompts import SECTIONS
from swarm_tui.protocols.debate.quality import grade, option_of, position_of
from swarm_tui.protocols.debate.report import final_result
from swarm_tui.text.markdown import Sections, split_sections


async def debate(run: Run, brief: Brief) -> Result:
    return await hold(convene(run, brief))


async def hold(talk: Debate) -> Result:
    run = talk.run
    # These files name the run, so their keys do too: a fork then writes its own.
    run.record(f"opening/{run.id}", *records.opening(talk))
    while len(talk.rounds) < talk.planned:
        number = len(talk.rounds) + 1
        await moderate(talk)  # only a round that the user added still lacks the note before it
        run.record(f"r{number}/stage", records.round_stage(talk, number))
        talk.rounds.append(Round(number, await run.each(talk.advisors, lambda advisor: argue(talk, advisor))))
        require_quorum(talk)
        run.record(f"r{number}/done/{run.id}", *records.progress(talk, completed=number))
        await moderate(talk)
        await pass_gate(talk)
    return final_result(talk, await synthesize(talk))


def count_calls(setup: Setup, brief: Brief) -> tuple[int, int]:
    seats = len(setup.nodes) if len(setup.nodes) > 1 else len(LONE_NODE_STANCES)
    answers_and_synthesis = seats * brief.planned_rounds + 1
    notes = brief.planned_rounds - 1 if brief.moderated else 0
    return answers_and_synthesis + notes, 2 * answers_and_synthesis + notes


async def argue(talk: Debate, advisor: Advisor) -> Turn:
    """An answer whose form falls short is asked for once more, and the better one is kept."""
    reply = await talk.run.ask(calls.answer(talk, advisor))
    if isinstance(reply, Failed):
        turn = Turn(advisor, reply)
    else:
        expected = calls.expected_of(talk, advisor, talk.is_small(reply.node))
        form = grade(reply.text, expected)
        if not form.passes:
            talk.run.record(f"{reply.step}/form", records.asked_again(talk, reply, form))
            second = await talk.run.ask(calls.answer(talk, advisor, form.faults))
            if isinstance(second, Answer) and (second_form := grade(second.text, expected)).beats(form):
                reply, form = second, second_form
        turn = Turn(advisor, reply, option_of(position_of(reply.text), talk.brief.options), form.score)
    talk.run.record(f"r{len(talk.rounds) + 1}/{advisor.seat.id}/turn", *records.turn(talk, turn))
    return turn


def require_quorum(talk: Debate) -> None:
    latest = talk.rounds[-1]
    replies = [turn.reply for turn in latest.turns]
    heard, failed = families(replies), failures(replies)
    if len(heard) < (1 if talk.run.setup.settings.allow_one_family else 2):
        talk.run.record(f"r{latest.number}/stopped", *records.progress(talk, completed=latest.number - 1))
        raise Stop(records.no_quorum(latest, heard), caused_by=failed)
    remarks = [Remark(text=f"{each.seat.id} gave no answer in round {latest.number}.") for each in failed]
    if len(heard) == 1 and len(talk.run.setup.families) > 1:
        remarks.append(
            Remark(text=f"Only one family answered in round {latest.number}.", reduces_confidence=True)
        )
    talk.run.record(f"r{latest.number}/quorum", *remarks)


async def moderate(talk: Debate) -> None:
    """Write the note on the latest round, if another round follows and it has none yet."""
    if talk.brief.moderated and 0 < len(talk.rounds) < talk.planned and not talk.rounds[-1].note:
        latest = talk.rounds[-1]
        latest.note = await talk.run.ask(calls.note(talk))
        talk.run.record(f"r{latest.number}/note", records.note(latest))


async def pass_gate(talk: Debate) -> None:
    number = len(talk.rounds)
    taken = await talk.run.gate(f"r{number}", f"after round {number} of {talk.planned}", after=number)
    talk.planned = min(talk.planned + taken.more, MOST_ROUNDS)
    if taken.wrap_up and number < talk.planned:
        remark = Remark(text=f"The user wrapped up after round {number} of {talk.planned}.")
        talk.run.record(f"r{number}/wrapped", remark)
        talk.planned = number


async def synthesize(talk: Debate) -> Sections:
    """A missing section gets one repair call. After that the report marks it as missing."""
    talk.run.record("synthesis/stage", *records.synthesis_stage(talk))
    reply = await talk.run.ask(calls.synthesis(talk))
    if isinstance(reply, Failed):
        raise Stop(records.no_synthesis(reply), caused_by=[reply])
    sections = split_sections(reply.text, SECTIONS, bold=True)
    if sections.missing:
        repair = await talk.run.ask(calls.synthesis(talk, reply.text, sections.missing))
        if isinstance(repair, Answer):
            repaired = split_sections(repair.text, SECTIONS, bold=True)
            bodies = {name: repaired.bodies[name] or body for name, body in sections.bodies.items()}
            sections = Sections(
                repaired.preamble if len(repaired.missing) < len(SECTIONS) else sections.preamble, bodies
            )
    return sections
