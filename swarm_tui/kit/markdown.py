"""What a protocol does with Markdown: set foreign text into a report, and read a reply's structure."""

from swarm_tui.text.keywords import labelled_lines, without_label
from swarm_tui.text.markdown import (
    bullets,
    closed,
    code_span,
    copyable,
    demoted,
    fenced,
    has_code_block,
    literal,
    scan,
    sections,
    table,
    without_bold,
    without_emphasis,
)
from swarm_tui.text.quotes import quotes_in, without_quotes
