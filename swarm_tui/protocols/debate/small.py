"""The debate's prompts for a small model.

Such a model follows one short instruction at the end of a prompt, and little else. So these are plain,
and a grammar supplies the form and the first words of a sentence. What follows is the model's own.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from swarm_tui.kit import History, Prompt, Seat, one_line, paragraphs, quoted
from swarm_tui.kit.small import (
    REST,
    SENTENCE,
    TOKENS_A_SENTENCE,
    grammar,
    json_of,
    json_words,
    more_sentences,
    prose,
    short_answer,
)
from swarm_tui.protocols.debate.options import OTHER
from swarm_tui.protocols.debate.panel import SECTIONS, Debate, Stance
from swarm_tui.protocols.debate.prompts import objections, shared, transcript
from swarm_tui.protocols.debate.quality import expected_of
from swarm_tui.protocols.debate.replies import Map, Signoff

_WORDS_A_SENTENCE = 20
_EITHER_OR = re.compile(r"([^.?!:\n]{1,300}?),? (?:or|vs\.?|versus) (?!not\b)([^?\n]{1,300})", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"^.*\b(?:should|shall|do|can) (?:we|i|you|our \w+) (?:(?:use|pick|choose|adopt) )?", re.IGNORECASE
)
_YES_OR_NO = re.compile(r"(?:^|[.!?] )(?:should|shall|is|are|do|does|can|could|will|would)\b", re.IGNORECASE)
_REPLIES = (" is wrong that ", " is right that ", " overlooks ")
_OWN_VIEWS = (" I still hold that ", " I now think that ")
_ADVICE = prose("We should ", REST)
_OPTION_CHARS = 90
_QUESTION_CHARS = 1_000


class _Side(NamedTuple):
    ask: str
    opening: str = ""
    position: str = _ADVICE


def answer(talk: Debate, seat: Seat, faults: Sequence[str] = ()) -> Prompt:
    expected = expected_of(talk, seat)
    stance = talk.stance_of(seat) or ("middle" if talk.role_of(seat) == "implementer" else None)
    if talk.options.short_answer and stance == "middle":
        stance = None  # there is nothing to build
    side = _side(talk.run.setup.question, talk.options.options, stance, bool(expected.other_labels))
    sentences = max(2, round(talk.options.words_for(small_model=True) / _WORDS_A_SENTENCE)) + bool(faults)
    least = max(2, sentences * 3 // 4)
    if expected.other_labels:
        task = "Answer one other advisor: say which point of theirs is wrong or right, and why."
        first, given = prose(tuple(expected.other_labels), _REPLIES, REST, _OWN_VIEWS, REST), 2
    else:
        task = "Give your best reasons, and the main risk of the other side."
        first, given = prose(side.opening, REST) if side.opening else SENTENCE, 1
    ask = paragraphs(
        f"{side.ask} {task}",
        f"Name the file {expected.files[0]} where you rely on it." if expected.files else "",
        f"Write {sentences} short sentences.",
    )
    more = more_sentences(least - given, sentences - given)
    form = prose(first, more, "\n\nPOSITION: ", _position(talk, side))
    return _prompt(talk, seat, ask, (*objections(talk, seat), *_last_words(talk, seat)), form, sentences + 1)


def note(talk: Debate) -> Prompt:
    ask = "Say in one sentence what the advisors disagree about. Then ask them one question."
    form = prose("The advisors disagree about ", REST, " The open question is ", REST)
    return _for_the_moderator(talk, ask, form, 2)


def synthesis(talk: Debate, draft: str = "", missing: Sequence[str] = ()) -> Prompt:
    labels = [turn.seat.label for turn in talk.turns_in(talk.held[-1]) if turn.text]
    views = [prose(f"\n- {label} argues that ", REST) for label in labels]
    if talk.options.moderator != "transparent":
        views.append(prose("\n\nThe deciding factor is ", REST))
    summary, agreement, disagreement, path, steps = (f"\n\n## {name}\n\n" for name in SECTIONS)
    form = prose(
        prose(f"{summary.strip()}\n", *views),
        prose(agreement, ("They agree that ", "They agree on little, except that "), REST),
        prose(disagreement, "They disagree about ", REST, more_sentences(0, 1)),
        prose(path, "The best path is to ", REST, more_sentences(0, 1)),
        prose(steps, "1. ", SENTENCE, "\n2. ", SENTENCE, "\n3. ", SENTENCE),
        prose("\n\nANSWER: ", short_answer(talk.run.setup.question)) if talk.options.short_answer else "",
    )
    ask = (
        "Summarize the debate for the person who asked the question: what each advisor argues, where they "
        "agree, where they disagree, the best path, and three next steps. Use short sentences."
    )
    return _for_the_moderator(talk, ask, form, len(labels) + 9)


def map_round(talk: Debate) -> Prompt:
    """Asked to group them, it puts all under one option, so each advisor keeps its own."""
    options = [
        {"text": one_line(turn.position or turn.text, _OPTION_CHARS), "advisors": [turn.seat.label]}
        for turn in talk.turns_in(talk.held[-1])
        if turn.text
    ]
    form = json_of(Map, options=options, cruxes=[json_words(30, "Whether ", least=3)])
    ask = 'Reply in JSON with what each advisor wants, and in "cruxes" what they disagree about.'
    return _for_the_moderator(talk, ask, form, len(options) + 1)


def signoff(talk: Debate, seat: Seat, advice: str, statements: dict[str, str], steps: str) -> Prompt:
    vote = ("agree", "disagree")
    verdicts = [{"id": id, "verdict": vote} for id in statements]
    form = json_of(Signoff, why=json_words(30, least=3), recommendation=vote, statements=verdicts)
    listed = "\n".join(f"{id}: {text}" for id, text in statements.items())
    parts: tuple[str | History, ...]
    parts = (*_last_words(talk, seat)[-1:], quoted("recommendation", advice), quoted("statements", listed))
    ask = "Do you agree with the recommendation, and with each statement? Say why, in JSON."
    return replace(_prompt(talk, seat, ask, parts, form, len(statements) + 1), with_context=False)


def _for_the_moderator(talk: Debate, ask: str, form: str, sentences: int) -> Prompt:
    return _prompt(talk, talk.moderator, ask, transcript(talk, talk.held[-1:]), form, sentences)


def _prompt(
    talk: Debate, seat: Seat, ask: str, parts: tuple[str | History, ...], form: str, sentences: int
) -> Prompt:
    persona = (
        "You moderate a debate."
        if seat.lead
        else f"You are {seat.label}, an experienced engineer in a debate."
    )
    tokens = sentences * TOKENS_A_SENTENCE
    return Prompt(persona, ask, shared(talk), parts, grammar=grammar(form), max_tokens=tokens)


def _position(talk: Debate, side: _Side) -> str:
    if talk.options.options:
        return prose((*talk.options.options, OTHER))
    return short_answer(talk.run.setup.question) if talk.options.short_answer else side.position


def _side(question: str, options: Sequence[str], stance: Stance | None, may_yield: bool) -> _Side:
    """What to argue, and the first words. "The first option" means nothing to it, so the option is quoted."""
    if stance is None:
        return _Side("Give your own answer to the question.")
    if stance == "middle":
        side = "You would have to build this. Argue for a small, cheap first step before any big decision."
        return _Side(side, "Before we commit to anything, the cheapest first step is to ")
    question = question[-_QUESTION_CHARS:]
    closed = "yes or no" in question.lower()
    if not options and not closed and (named := _EITHER_OR.search(question)):
        options = [one_line(_LEAD_IN.sub("", side.strip()), _OPTION_CHARS) for side in named.groups()]
    if options:
        mine, other = options[:2] if stance == "for" else options[1::-1]
        return _Side(f'You argue for "{mine}", and against "{other}".', f'I choose "{mine}", because ')
    if closed or _YES_OR_NO.search(question):
        # After "We should", it repeats the question's words, even if it has just argued against them.
        word = "Yes" if stance == "for" else "No"
        position = prose(("Yes, ", "No, ") if may_yield else f"{word}, ", REST)
        ask = f"Your answer is {word.lower()}. Argue only for {word.lower()}."
        return _Side(ask, f"{word}, because ", position)
    if stance == "for":
        return _Side("Argue for one bold answer with the greatest gain.", "The boldest answer is to ")
    return _Side(
        "You are the skeptic. Argue against the obvious answer.",
        "The obvious answer would be a mistake, because ",
    )


def _last_words(talk: Debate, seat: Seat) -> tuple[History, ...]:
    """The others' latest answers, the moderator's note, and its own position last, where it weighs most."""
    parts = [
        History(f"{turn.seat.id}'s answer", quoted("answer", turn.text, turn.seat.label))
        for turn in talk.others_latest(seat)
    ]
    if written := talk.note_on(len(talk.held)):
        parts.append(History("the moderator's note", quoted("moderator-note", written)))
    own = [turn.position or turn.text for turn in talk.turns_of(seat)]
    if latest := next(filter(None, reversed(own)), None):
        parts.append(History("its own position", quoted("your-position", latest)))
    return tuple(parts)
