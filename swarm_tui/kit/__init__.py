"""The one module that a protocol imports. docs/extending.md is its manual.

`kit.small` has the grammars for a small model, and `kit.importing` the events for an importer.
"""

from swarm_tui import limits
from swarm_tui.context.noise import Noise
from swarm_tui.context.repository import Repository
from swarm_tui.domain.alternative import ALTERNATIVE_STEPS, UNSEEN, Alternative
from swarm_tui.domain.commands import Command, CommandRunner, Job, Ran
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.facts import (
    Annotation,
    Artifact,
    Citation,
    Fact,
    Item,
    Line,
    Location,
    Pane,
    Position,
    Remark,
    Removed,
    Result,
    Stage,
    Tone,
)
from swarm_tui.domain.findings import Finding, Findings
from swarm_tui.domain.forms import PROSE, AnyCase, Draft, Form, Malformed, json_form
from swarm_tui.domain.narration import describe_act
from swarm_tui.domain.node import UNKNOWN_FAMILY, NodeInfo
from swarm_tui.domain.options import Flag, Options
from swarm_tui.domain.persona import Persona
from swarm_tui.domain.prompt import DATA, LANGUAGE, History, Prompt, paragraphs, quoted
from swarm_tui.domain.protocol import GitChanges, PastRun, Places, Prepared, Protocol, Sequel
from swarm_tui.domain.record import Record
from swarm_tui.domain.run import Answer, Call, Failed, GateActs, Reply, Run, Stop, answers, failures, families
from swarm_tui.domain.seat import Seat, seat_id
from swarm_tui.domain.setup import Check, ContextFile, Setup
from swarm_tui.domain.steering import ATTACH, LEAD, MORE, NOTE, WRAP_UP, Act, ActKind
from swarm_tui.domain.usage import Tally, Usage, estimate_tokens
from swarm_tui.host.git import git_line, run_git
from swarm_tui.kit import markdown
from swarm_tui.kit.commands import CheckTimeout, NoSandbox, run_command
from swarm_tui.kit.edits import EDIT_EFFECTS, PATCH_FILE, Applied, Change, apply_changes
from swarm_tui.kit.forms import Many, Phrase, Text, keyword_form, objects_at, text_at
from swarm_tui.kit.history import earlier_run, own_answer
from swarm_tui.kit.nested import NestedRun, protocol_named
from swarm_tui.kit.panel import Panel, seats_by_name, seats_by_node
from swarm_tui.kit.quorum import causes, check_quorum, no_answer, required
from swarm_tui.kit.rounds import Round, Rounds
from swarm_tui.kit.tables import table_rows
from swarm_tui.kit.templates import template
from swarm_tui.kit.view import View
from swarm_tui.text.decoding import decode_text
from swarm_tui.text.edits.hunks import BadEdit
from swarm_tui.text.edits.patches import diffstat
from swarm_tui.text.edits.reading import read_edits, with_edits_fenced
from swarm_tui.text.keywords import as_keyword, keyword, labelled_lines, split_closing, stated, without_label
from swarm_tui.text.markdown import (
    closed,
    code_blocks,
    code_span,
    copyable,
    demoted,
    fenced,
    has_code_block,
    lines_around,
    literal,
    opening_words,
    scan,
    table,
    without_bold,
    without_emphasis,
)
from swarm_tui.text.masking import mask_well_known
from swarm_tui.text.phrases import counted, listing, suggestion
from swarm_tui.text.plain import one_line, plain
from swarm_tui.text.quotes import quotes_in, without_quotes
from swarm_tui.text.secret_paths import holds_secrets
from swarm_tui.text.sections import Sections, split_sections
from swarm_tui.text.validation import explain
