"""What a dialectic says to its models."""

from swarm_tui.kit import DATA, LANGUAGE, Prompt, paragraphs, quoted, template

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


@template
def thesis(question: str) -> Prompt:
    return _prompt(question, THESIS)


@template
def antithesis(question: str, thesis: str) -> Prompt:
    return _prompt(question, ANTITHESIS, quoted("thesis", thesis))


@template
def synthesis(question: str, thesis: str, antithesis: str) -> Prompt:
    return _prompt(question, SYNTHESIS, quoted("thesis", thesis), quoted("antithesis", antithesis))


def _prompt(question: str, ask: str, *parts: str) -> Prompt:
    return Prompt(PERSONA, paragraphs(ask, LANGUAGE), quoted("question", question), parts)
