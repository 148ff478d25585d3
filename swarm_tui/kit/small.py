"""For a protocol's `small.py`: pieces of the grammars that hold a small model to a form."""

from swarm_tui.text.grammar import (
    REST,
    SENTENCE,
    TOKENS_A_SENTENCE,
    either,
    grammar,
    json_choice,
    json_list,
    json_object,
    json_words,
    more_sentences,
    one_of,
    text,
)


def short_answer(question: str) -> str:
    """A yes or no where the question asks for one, and otherwise a few words."""
    return one_of(("yes", "no")) if "yes or no" in question.lower() else 'word (" " word){0,5}'
