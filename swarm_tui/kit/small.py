"""For a protocol's `small.py`: pieces of the grammars that hold a small model to a form."""

from swarm_tui.text.grammar import (
    REST,
    SENTENCE,
    TOKENS_A_SENTENCE,
    Piece,
    grammar,
    json_of,
    json_words,
    more_sentences,
    prose,
)


def short_answer(question: str) -> Piece:
    """A yes or no where the question asks for one, and otherwise a few words."""
    return prose(("yes", "no")) if "yes or no" in question.lower() else Piece('word (" " word){0,5}')
