"""What a debate says to its models."""

from collections.abc import Sequence

from swarm_tui.kit import DATA, LANGUAGE, History, Prompt, Round, Seat, paragraphs, quoted, template
from swarm_tui.protocols.debate.options import OTHER, DebateOptions, Moderation, Style
from swarm_tui.protocols.debate.panel import Debate, Stance, Turn
from swarm_tui.protocols.debate.quality import expected_of

SUMMARY, AGREEMENT, DISAGREEMENT = "Summary of Perspectives", "Areas of Agreement", "Areas of Disagreement"
ADVICE, NEXT_STEPS = "Recommended Path Forward", "Next Steps"
SECTIONS = (SUMMARY, AGREEMENT, DISAGREEMENT, ADVICE, NEXT_STEPS)

ADVISOR = """\
You are {label}, one of {count} advisors whom someone has called in before a real decision. Give your own \
judgment, commit to it, and say what would change your mind. Be concrete. Do not say which model you are."""

IMPLEMENTER = """\
You are the pragmatic implementer: you would have to build this and debug it at night. Speak to \
feasibility, effort and the snags that show only once the work has begun."""

STANCES: dict[Stance, str] = {
    "for": "Your side is set: make the strongest honest case for the first option in the question, "
    "or for yes.",
    "against": "Your side is set: make the strongest honest case against the first option in the question, "
    "and for its best alternative.",
    "middle": "Your side is set: argue for the smallest step that can be undone, and say when to go further.",
}

TONES: dict[Style, str] = {
    "quick": "Get to the point: lead with your answer and your two or three best reasons.",
    "collaborative": "Build on what is sound in other views, and look for a plan that all could back.",
    "thorough": "Be thorough: test assumptions, edge cases and long-term effects.",
    "adversarial": "Be adversarial: attack the weakest link of each rival view, and yield only to evidence.",
}

FIRST_ROUND = """\
This is round 1. You answer blind, and so does everyone else. Cover the trade-offs, the risks, and where \
the other likely views go wrong."""

CROSS_ROUND = """\
This is round {number}. Challenge or concede specific points of the other advisors, naming each by label. \
Change your mind for a better argument, never because you are outnumbered."""

INDEPENDENT_ROUND = """\
This is round {number}. You work alone. Look for the weakest part of your earlier answer, and either mend \
it or change your view."""

LAST_ROUND = "This is the last round, so give your final position."

ENDING = """\
Write about {words} words. End with one line in exactly this form:
POSITION: <{position}>"""

MODERATOR = "You moderate a debate among advisors whom you know only by their labels."

NOTE = """\
Write your note to the advisors for the next round, in at most 150 words. Say where they really differ, \
give your own view of which claims are weakest, and put one pointed question to each, by label."""

RULING = "Also rule on each dispute: say which side has made its case, and why."

SYNTHESIS = """\
Write the synthesis for the person who has to decide. Use exactly these Markdown headings, in this order:

{headings}

Name advisors by their labels. Report agreement only where advisors stated it. Keep every minority \
position, with its best reason. Use no figure that the debate does not contain. {moderation}"""

MODERATION: dict[Moderation, str] = {
    "transparent": "Only report. Add no opinion of your own, and recommend only what advisors recommended.",
    "guided": "End the first section with your own analysis, and the questions that remain open.",
    "authoritative": "End the first section with your own analysis. Under Areas of Disagreement, rule on "
    "each dispute and give your reason.",
}

REPAIR = """\
Your draft has nothing under: {missing}. Write the whole synthesis again, with all five headings."""


SHORT_ANSWER = "End with one last line: `ANSWER: ` followed by the short answer, and nothing else."


@template
def answer(talk: Debate, seat: Seat, faults: Sequence[str] = ()) -> Prompt:
    number, expected, stance = len(talk.held) + 1, expected_of(talk, seat), talk.stance_of(seat)
    later_round = CROSS_ROUND if expected.other_labels else INDEPENDENT_ROUND
    persona = paragraphs(
        ADVISOR.format(label=seat.label, count=len(talk.panel.seats)),
        IMPLEMENTER if talk.role_of(seat) == "implementer" else "",
        STANCES[stance] if stance else "",
        DATA,
    )
    ask = paragraphs(
        FIRST_ROUND if number == 1 else later_round.format(number=number),
        LAST_ROUND if 1 < number == talk.planned else "",
        TONES[talk.options.style],
        "Name the attached files that you rely on." if expected.files else "",
        "Show the code that matters in a short code block." if expected.code else "",
        f"Your last try fell short: {'; '.join(faults)}. Answer again in full." if faults else "",
        LANGUAGE,
        ENDING.format(words=expected.words, position=_position_form(talk)),
    )
    return Prompt(persona, ask, shared(talk), _seen_by(talk, seat))


@template
def note(talk: Debate) -> Prompt:
    ask = paragraphs(NOTE, RULING if talk.options.moderator == "authoritative" else "", LANGUAGE)
    return Prompt(paragraphs(MODERATOR, DATA), ask, shared(talk), transcript(talk, talk.held[-1:]))


@template
def synthesis(talk: Debate, draft: str = "", missing: Sequence[str] = ()) -> Prompt:
    headings = "\n".join(f"## {name}" for name in SECTIONS)
    ask = paragraphs(
        SYNTHESIS.format(headings=headings, moderation=MODERATION[talk.options.moderator]),
        LANGUAGE,
        REPAIR.format(missing=", ".join(missing)) if missing else "",
        SHORT_ANSWER if talk.options.short_answer else "",
    )
    drafts = (History("its first draft", quoted("your-draft", draft)),) if missing else ()
    return Prompt(paragraphs(MODERATOR, DATA), ask, shared(talk), (*transcript(talk, talk.held), *drafts))


def transcript(talk: Debate, rounds: Sequence[Round]) -> tuple[str | History, ...]:
    """The last round is never left out: a synthesis of part of it would pass silence off as agreement."""
    parts: list[str | History] = []
    for round in rounds:
        said = [_said(talk, turn) for turn in talk.turns_in(round) if turn.text]
        parts += [part.text for part in said] if round is talk.held[-1] else said
        if silent := ", ".join(turn.seat.label for turn in talk.turns_in(round) if not turn.text):
            parts.append(f"No answer came from {silent} in round {round.number}. That is not agreement.")
    return tuple(parts)


def _seen_by(talk: Debate, seat: Seat) -> tuple[History, ...]:
    """Its own answers; and under `cross` the others' latest, and the moderator's note."""
    now, parts = len(talk.held), []
    if (earlier := talk.run.setup.earlier) and (before := earlier.final_answer(seat)):
        parts.append(
            History("its earlier answer", quoted("your-answer", before, "before the debate"), now + 1)
        )
    for turn in (turn for turn in talk.turns_of(seat) if turn.text):
        own = quoted("your-answer", turn.text, f"round {turn.round}")
        parts.append(History(f"its own round {turn.round}", own, now - turn.round))
    parts += [_said(talk, turn) for turn in talk.others_latest(seat)]
    if written := talk.latest_note:
        parts.append(History("the moderator's note", quoted("moderator-note", written)))
    return tuple(parts)


def _said(talk: Debate, turn: Turn) -> History:
    text = quoted("answer", turn.text, f"{turn.seat.label}, round {turn.round}")
    return History(f"{turn.seat.id}'s round {turn.round}", text, len(talk.held) - turn.round)


def shared(talk: Debate) -> str:
    asked = "\n".join(f"{name}: {value}" for name, value in brief_lines(talk.options))
    setup = talk.run.setup
    added = (quoted("user-note", text) for text in (setup.earlier.notes if setup.earlier else ()))
    return paragraphs(quoted("question", setup.question), quoted("brief", asked) if asked else "", *added)


def _position_form(talk: Debate) -> str:
    if talk.options.options:
        return f"one of the brief's options, word for word and nothing else, or the word {OTHER}"
    return "your short answer, and nothing else" if talk.options.short_answer else "one line"


def brief_lines(options: DebateOptions) -> list[tuple[str, str]]:
    lines = (
        ("Goal", options.goal),
        ("Priority", options.priority),
        ("Options", " | ".join(options.options)),
        ("Constraints", "; ".join(options.constraints)),
    )
    return [(name, value) for name, value in lines if value]
