"""The dialectic's prompts for a small model."""

from swarm_tui.kit import Prompt, quoted
from swarm_tui.kit.small import REST, SENTENCE, grammar, more_sentences, one_of, text


def thesis(question: str) -> Prompt:
    return _prompt(
        question, (), "Answer the question in three short sentences.", SENTENCE, more_sentences(1, 2)
    )


def antithesis(question: str, thesis: str) -> Prompt:
    form = (text("That is wrong, because "), REST, text(" Instead, "), REST)
    return _prompt(question, (quoted("thesis", thesis),), "Argue against the thesis.", *form)


def synthesis(question: str, thesis: str, antithesis: str) -> Prompt:
    parts = (quoted("thesis", thesis), quoted("antithesis", antithesis))
    form = (
        text("The best answer is "),
        REST,
        more_sentences(1, 2),
        text("\n\nSTATUS: "),
        one_of(("FINAL", "CONTINUE")),
    )
    return _prompt(question, parts, "Give one answer that keeps what is true in both.", *form)


def _prompt(question: str, parts: tuple[str, ...], ask: str, *form: str) -> Prompt:
    shared = quoted("question", question)
    return Prompt(
        "You are an experienced engineer.", ask, shared, parts, grammar=grammar(*form), max_tokens=500
    )
