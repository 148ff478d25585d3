"""What a dialectic says to its models. Each function gives the full prompt and the one for a small model."""

from swarm_tui.domain.prompt import DATA, Prompt, quoted
from swarm_tui.text.grammar import REST, SENTENCE, grammar, more_sentences, one_of, text

Prompts = tuple[Prompt, Prompt]

PERSONA = f"You are one voice in a dialectic that is looking for the best answer to a question. {DATA}"

THESIS = "State the thesis: the answer that you would stand behind, and its reasons, in about 250 words."

ANTITHESIS = """\
State the antithesis, in about 250 words. Find the assumption on which the thesis rests most, show where it \
fails, and make the best case for the answer that follows if it does. Do not list small faults, and do not \
offer a compromise."""

SYNTHESIS = """\
Write the synthesis, in about 300 words: an answer to the question that keeps what is true in the thesis and \
in the antithesis, and drops what each got wrong. Do not split the difference. It has to stand alone, for a \
reader who has seen neither.

Then end with a line of its own: `STATUS: FINAL` if no serious objection is left, or `STATUS: CONTINUE` if \
your synthesis should itself be challenged."""

_SMALL_TOKENS = 500


def thesis(question: str) -> Prompts:
    form = grammar(SENTENCE, more_sentences(1, 2))
    return _both(question, (), THESIS, "Answer the question in three short sentences.", form)


def antithesis(question: str, thesis: str) -> Prompts:
    form = grammar(text("That is wrong, because "), REST, text(" Instead, "), REST)
    return _both(question, (quoted("thesis", thesis),), ANTITHESIS, "Argue against the thesis.", form)


def synthesis(question: str, thesis: str, antithesis: str) -> Prompts:
    parts = (quoted("thesis", thesis), quoted("antithesis", antithesis))
    status = (text("\n\nSTATUS: "), one_of(("FINAL", "CONTINUE")))
    form = grammar(text("The best answer is "), REST, more_sentences(1, 2), *status)
    return _both(question, parts, SYNTHESIS, "Give one answer that keeps what is true in both.", form)


def _both(question: str, parts: tuple[str, ...], ask: str, short_ask: str, form: str) -> Prompts:
    shared = quoted("question", question)
    small = Prompt(
        "You are an experienced engineer.", short_ask, shared, parts, grammar=form, max_tokens=_SMALL_TOKENS
    )
    return Prompt(PERSONA, ask, shared, parts), small
