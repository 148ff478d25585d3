"""The dialectic's prompts for a small model."""

from swarm_tui.kit import Prompt, quoted
from swarm_tui.kit.small import REST, SENTENCE, grammar, more_sentences, prose


def thesis(question: str) -> Prompt:
    return _prompt(
        question, "Answer the question in three short sentences.", prose(SENTENCE, more_sentences(1, 2))
    )


def antithesis(question: str, thesis: str) -> Prompt:
    form = prose("That is wrong, because ", REST, " Instead, ", REST)
    return _prompt(question, "Argue against the thesis.", form, quoted("thesis", thesis))


def synthesis(question: str, thesis: str, antithesis: str) -> Prompt:
    form = prose("The best answer is ", REST, more_sentences(1, 2), "\n\nSTATUS: ", ("FINAL", "CONTINUE"))
    ask = "Give one answer that keeps what is true in both."
    return _prompt(question, ask, form, quoted("thesis", thesis), quoted("antithesis", antithesis))


def _prompt(question: str, ask: str, form: str, *parts: str) -> Prompt:
    persona = "You are an experienced engineer."
    return Prompt(persona, ask, quoted("question", question), parts, grammar=grammar(form), max_tokens=500)
