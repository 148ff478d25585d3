"""An eval's prompt for a small model."""

from swarm_tui.kit import Prompt, quoted
from swarm_tui.kit.small import SENTENCE, grammar, more_sentences, short_answer
from swarm_tui.protocols.evaluation.flow import PERSONA


def alone(question: str) -> Prompt:
    form = grammar(SENTENCE, more_sentences(0, 1), "\n\nANSWER: ", short_answer(question))
    ask = "Give your reason, then the answer."
    return Prompt(PERSONA, ask, quoted("question", question), grammar=form, max_tokens=300)
