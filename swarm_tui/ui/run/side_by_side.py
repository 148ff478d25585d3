"""Things to compare: the answers of --compare, any two replies, or a fork and its parent."""

from dataclasses import dataclass

from swarm_tui.domain.facts import Comparison
from swarm_tui.domain.result import spent_by_side
from swarm_tui.domain.state import State
from swarm_tui.library import comparison as forks
from swarm_tui.text.phrases import counted
from swarm_tui.ui.look.document import Document, Part
from swarm_tui.ui.run import documents
from swarm_tui.ui.source import Source


@dataclass(frozen=True)
class PagePair:
    title: str
    pages: tuple[Document, ...]


def two_replies(source: Source, *keys: str) -> PagePair:
    pages = (documents.reply_page(source, key) for key in keys)
    return PagePair("Side by side", tuple(documents.with_its_place(source.state, page) for page in pages))


def answers(state: State, comparison: Comparison) -> PagePair:
    spent, pages = spent_by_side(state), []
    for number, side in enumerate(comparison.sides, 1):
        title, parts = str(number), [Part(side.text, "markdown")]
        if comparison.revealed:
            calls, tally = spent[side.who]
            title += f": {side.title}" + ", your pick" * (side.who == comparison.picked)
            bill = f"{counted(calls, 'call')} · tokens {tally.tokens_text} · cost {tally.cost_text}"
            parts.insert(0, Part(bill, tone="accent"))
        pages.append(Document(f"side/{title}", title, tuple(parts)))
    return PagePair("Which was which" if comparison.revealed else "Which answer is better?", tuple(pages))


def fork_and_parent(comparison: forks.Comparison) -> Document:
    """One page, so that each section of the fork stands next to the same section of its parent."""
    text = forks.comparison_markdown(comparison).partition("\n")[2]
    return Document("fork", "A fork and its parent", (Part(text, "markdown"),), comparison.parent_id)
