"""What a protocol can record. Nothing here names a protocol, so any run shows without its code."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from swarm_tui.domain.record import Record

PaneName = Literal["frontier", "board"]
Tone = Literal["plain", "good", "warning", "bad", "faded", "accent"]


class Pane(Record):
    """What a pane holds in this run. A pane that is never described folds to its title."""

    fact: Literal["pane"] = "pane"
    name: PaneName
    holds: str
    """A word or two after the title, such as `positions`."""
    caption: str = ""
    """A line above the items."""
    empty: str = ""
    """What to say until there are items."""
    columns: tuple[str, ...] = ()
    """With columns, the items' `cells` can be shown as a grid. One that starts with ✓ or ✗ is coloured."""
    main: bool = False
    """It is what the user watches, so a small screen gives it room before the roster and the replies."""


class Item(Record):
    """A row of a pane. Recording an id again replaces the row."""

    fact: Literal["item"] = "item"
    pane: PaneName
    id: str
    text: str
    label: str | None = None
    """Stands before the text. By default the id."""
    state: str = ""
    """A word, so that nothing is told by colour alone."""
    tone: Tone = "plain"
    rank: float = 0
    """Lowest first. Equal ranks keep the order in which they were first recorded."""
    tags: tuple[str, ...] = ()
    under: str | None = None
    """The item that this one is nested in."""
    parents: tuple[str, ...] = ()
    """The items that it came from or depends on."""
    bar: float | None = None
    """From 0 to 1."""
    series: tuple[float, ...] = ()
    """The bar's history."""
    numbers: dict[str, float] = Field(default_factory=dict)
    cells: dict[str, str] = Field(default_factory=dict)
    """By column of the pane."""
    detail: str = ""
    """Markdown, shown when the item is opened."""
    acts: tuple[str, ...] = ()
    """The kinds of act that may name it as their target."""
    source: str | None = None
    """The text that an act with an editor starts from."""
    seat: str | None = None
    step: str | None = None
    """The step whose reply it stands for."""


class Removed(Record):
    """Takes rows out of a pane, such as those that stood in until their items were numbered."""

    fact: Literal["removed"] = "removed"
    pane: PaneName
    ids: tuple[str, ...]


class Line(Record):
    """A line of the log."""

    fact: Literal["line"] = "line"
    text: str
    tone: Tone = "plain"
    section: tuple[str, ...] = ()
    """Its place in the log's tree, such as `("Phase 1", "Ingest")`."""
    seat: str | None = None
    step: str | None = None


class Stage(Record):
    """Where the run is, and what comes next."""

    fact: Literal["stage"] = "stage"
    title: str
    then: str = ""
    last: bool = False
    """No gate follows, so nothing that waits for one can be taken any more."""
    refuses: dict[str, str] = Field(default_factory=dict)
    """Kinds of act that the next gate would not take, each with the reason."""


class Artifact(Record):
    """A file in the run's folder."""

    fact: Literal["artifact"] = "artifact"
    path: str
    content: str | dict[str, JsonValue]
    """Text, or an object to be saved as JSON."""
    status_key: str | None = None
    """A key of that object to keep equal to the run's status, which a protocol cannot see."""


class Remark(Record):
    """Something that a reader of the result has to know."""

    fact: Literal["remark"] = "remark"
    text: str
    reduces_confidence: bool = False


class Position(Record):
    """Where a seat stood in one round."""

    seat: str
    round: int
    text: str | None
    """None if it gave no answer, or stated no position."""
    option: str | None = None
    """The one of the result's `options` that it amounts to."""


class Result(Record):
    """What the run has come to so far. The last one recorded stands.

    Its parts say what they are, so that no export or follow-up has to guess that from headings.
    """

    fact: Literal["result"] = "result"
    outcome: dict[str, JsonValue] = Field(default_factory=dict)
    headline: str = ""
    """The outcome in one line of plain text. The report and every list of runs open with it."""
    advice: str = ""
    """What to do. This and the next two are Markdown."""
    dissent: str = ""
    consequences: str = ""
    """Risks and next steps."""
    options: tuple[str, ...] = ()
    """What there was to choose from."""
    positions: tuple[Position, ...] = ()
    report: str = ""
    """The Markdown below the headline. By default it is made of the advice, dissent and consequences."""
    file: str | None = None
    """A name under which the report is saved, besides report.md."""
    brief: str = ""
    """For --compare: what every seat was told, as a prompt's `shared` text. By default the question."""
    answer: str = ""
    """For --compare: the advice alone, with no sign of how it was reached. By default the report."""
    final_steps: tuple[str, ...] = ()
    """For a follow-up: the steps that hold the seats' final answers. By default each seat's last."""
    exit_status: int = 0
    """Of a run that is done."""
    top_level: dict[str, JsonValue] = Field(default_factory=dict)
    """Keys of the JSON result that stand beside `outcome`."""


class Side(Record):
    who: Literal["panel", "alternative"]
    title: str
    text: str


class Comparison(Record):
    """The protocol's answer and the plain alternative's, in a shuffled order."""

    fact: Literal["comparison"] = "comparison"
    sides: tuple[Side, Side]
    revealed: bool = False
    """Until then, nothing may show which is which."""
    picked: Literal["panel", "alternative", "neither"] | None = None


Fact = Annotated[
    Pane | Item | Removed | Line | Stage | Artifact | Remark | Result | Comparison,
    Field(discriminator="fact"),
]
