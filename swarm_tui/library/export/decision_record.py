"""An architecture decision record. Only people decide: until they have, the run's advice is a proposal."""

import re
from collections.abc import Iterable

from swarm_tui.domain.narration import day
from swarm_tui.domain.result import confidence, remarks
from swarm_tui.domain.state import State
from swarm_tui.library.export import Warn
from swarm_tui.library.export.blocks import (
    Block,
    Document,
    Heading,
    Listing,
    Paragraph,
    Span,
    line,
    text_of,
    words,
)
from swarm_tui.library.export.document import as_typed, byline
from swarm_tui.library.export.markdown_file import markdown
from swarm_tui.library.export.panes import nested
from swarm_tui.library.export.parsing import parse

# A report's sections are placed by the words of their headings, so a plug-in's find their place too.
_OPTIONS = re.compile(r"shortlist|options|alternatives|top recommendations")
_ADVICE = re.compile(r"recommend|\bpick\b|executive summary|conclusion|synthesis$|answer")
_DISSENT = re.compile(r"disagree|dissent|conflict|minority|objection|blocked|stopped")
_CONSEQUENCES = re.compile(r"consequence|risk|next steps|open items|trade-off")
_BRIEF = ("goal", "priority", "constraints")


def render(state: State, warn: Warn) -> bytes:
    if not state.decisions:
        warn(f"This is a proposal until you record the decision: swarm-tui decide {state.start.id} TEXT")
    sections = _sections(state)

    def under(pattern: re.Pattern[str]) -> list[Block]:
        fitting = (title for title in sections if pattern.search(title.casefold()))
        return [block for title in fitting for block in (Heading(3, words(title)), *sections[title])]

    parts = {
        "Context": _context(state),
        "Options": _options(state) or under(_OPTIONS) or _none("The run listed no options."),
        "Decision": [*_decision(state), *(under(_ADVICE) or _answer(state))],
        "Dissent": [
            *(
                under(_DISSENT)
                or _none("The report has no section on dissent, which does not mean there was none.")
            ),
            *_last_positions(state),
        ],
        "Consequences": under(_CONSEQUENCES) or _none("The report has no section on consequences."),
    }
    body = [block for title, blocks in parts.items() for block in (Heading(2, words(title)), *blocks)]
    return markdown(Document(line(state.question, 200), byline(state), [_facts(state), *body])).encode()


def _sections(state: State) -> dict[str, list[Block]]:
    sections: dict[str, list[Block]] = {}
    current: list[Block] = []
    for block in parse(state.shown.result.report if state.shown.result else ""):
        if isinstance(block, Heading) and block.level <= 2:
            current = sections.setdefault(text_of(block.spans), []) if block.level == 2 else []
        else:
            current.append(
                Heading(min(block.level + 1, 6), block.spans) if isinstance(block, Heading) else block
            )
    return sections


def _facts(state: State) -> Listing:
    decided = state.decisions[-1] if state.decisions else None
    nodes = ", ".join(f"{node.name} ({node.model or node.family})" for node in state.start.setup.nodes)
    reason = f". {state.ended.reason}" if state.ended and state.ended.reason else ""
    return _labelled(
        [
            ("Status", f"Accepted on {day(decided.at)}" if decided else "Proposed"),
            ("Git commit", state.start.commit or "none recorded"),
            ("Advised by", nodes),
            (state.start.protocol.capitalize(), state.status + reason),
            ("Confidence", confidence(state)),
            ("Failed calls", str(len(state.failed_attempts) or "")),
            *(("Remark", remark) for remark in remarks(state)),
        ]
    )


def _context(state: State) -> list[Block]:
    given = ((name.capitalize(), state.start.options.get(name) or "") for name in _BRIEF)
    brief = [
        (name, ", ".join(map(str, each)) if isinstance(each, list) else str(each)) for name, each in given
    ]
    files = ("Files", ", ".join(file.name for file in state.context))
    return [
        *as_typed(state.question),
        _labelled([*brief, files, *(("Note", note.text) for note in state.notes)]),
    ]


def _options(state: State) -> list[Block]:
    given = state.start.options.get("options")
    if not (isinstance(given, list) and given):
        lanes = nested(state.shown.ranked("frontier")).values()
        blind = (next(iter(lane.values())) for lane in lanes)
        given = [item.text for item in blind if item.tone not in ("faded", "bad")]
    options = {line(str(option)).casefold(): line(str(option)) for option in given}
    return [Listing([[Paragraph(words(option))] for option in options.values()], 1)] if options else []


def _decision(state: State) -> list[Block]:
    if not state.decisions:
        return _none("Nothing has been decided yet. Any advice below is the models'.")
    *earlier, standing = state.decisions
    superseded = _labelled((f"Superseded, of {day(each.at)}", each.text) for each in reversed(earlier))
    return [
        *as_typed(standing.text),
        superseded,
        *_none("That was decided by people. Any advice below is the models'."),
    ]


def _answer(state: State) -> list[Block]:
    answer = state.shown.result.answer if state.shown.result else ""
    return [Heading(3, words("The run's answer")), *parse(answer, 4)] if answer else []


def _last_positions(state: State) -> list[Block]:
    lanes = nested(state.shown.ranked("frontier"))
    last = _labelled((seat, [*lane.values()][-1].text) for seat, lane in lanes.items())
    return [Heading(3, words("Last positions")), last] if lanes else []


def _labelled(pairs: Iterable[tuple[str, str]]) -> Listing:
    return Listing(
        [[Paragraph((*words(f"{name}:", bold=True), Span(f" {line(text)}")))] for name, text in pairs if text]
    )


def _none(sentence: str) -> list[Block]:
    return [Paragraph(words(sentence, italic=True))]
