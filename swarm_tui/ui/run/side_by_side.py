"""Two pages side by side: the answers of --compare, a fork and its parent, or any two replies."""

from dataclasses import dataclass, replace

from swarm_tui.domain.facts import Comparison
from swarm_tui.domain.result import spent_by_side
from swarm_tui.domain.state import State
from swarm_tui.library import comparison as forks
from swarm_tui.text.markdown import demoted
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
    return PagePair("Side by side", tuple(replace(page, note=f"{page.key} · {page.note}") for page in pages))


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


def fork_and_parent(comparison: forks.Comparison) -> PagePair:
    def page(side: str, id: str) -> Document:
        figures = "\n".join(
            f"{'≠' if pair.differs else ' '} {pair.label}: {getattr(pair, side) or '–'}"
            for pair in comparison.figures
        )
        parts = [Part(figures)]
        for pair in (each for each in comparison.sections if each.differs):
            parts += [Part(pair.label, "heading"), Part(demoted(getattr(pair, side), 4) or "–", "markdown")]
        if comparison.items:
            rows = (f"{pair.label}: {getattr(pair, side) or '–'}" for pair in comparison.items)
            parts += [Part("Rows that differ", "heading"), Part("\n".join(rows))]
        if same := [pair.label for pair in comparison.sections if not pair.differs]:
            parts += [Part("The same in both", "heading"), Part(", ".join(same), tone="faded")]
        return Document(f"fork/{side}", side.capitalize(), tuple(parts), id)

    pages = page("parent", comparison.parent_id), page("fork", comparison.fork_id)
    return PagePair(f"They part {comparison.parted}", pages)
