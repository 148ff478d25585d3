"""Everything that the user can do. Keys, footer, help and palette are all made from this one list."""

from dataclasses import dataclass

from swarm_tui.domain.steering import ActKind

ACT_PREFIX = "act_"


@dataclass(frozen=True)
class Action:
    id: str
    """Its name in the config's [keys] table. A screen carries it out in its method `do_<id>`."""
    group: str
    keys: tuple[str, ...]
    label: str
    help: str
    in_footer: bool = False


def _group(group: str, *rows: tuple[str, str, str, str], footer: int = 0) -> list[Action]:
    """The first `footer` of them are offered in the footer."""
    return [
        Action(id, group, tuple(keys.split()), label, help, place < footer)
        for place, (id, keys, label, help) in enumerate(rows)
    ]


ACTIONS = (
    *_group(
        "Steer",
        ("pause", "space", "pause", "Pause at the next gate, or continue"),
        ("resume", "R", "resume", "Resume a run that stopped or paused"),
        ("note", "n", "note", "Write a note to all seats, or to one"),
        ("withdraw", "u", "withdraw", "Withdraw a queued act"),
        ("interrupt", "i", "interrupt", "Interrupt the calls in flight"),
        ("skip", "s", "skip", "Stop waiting for the selected seat"),
        ("wrap_up", "w", "wrap up", "Wrap up with what exists"),
        ("more", "+", "more", "Ask for one more round"),
        ("swap", "S", "swap", "Swap another node into the selected seat"),
        ("step", "T", "step", "Wait at every gate, or stop doing so"),
        ("attach", "A", "attach", "Attach files as context"),
        footer=11,
    ),
    *_group(
        "Read",
        ("grid", "V", "grid", "Show the pane as a grid, or as a list"),
        ("zoom", "z", "zoom", "Zoom the pane"),
        ("copy", "y", "copy", "Copy the selection, the page or the row"),
        ("next_match", "N", "next match", "Go to the next match"),
        ("left", "h left", "left", "Read the seat to the left"),
        ("right", "l right", "right", "Read the seat to the right"),
        ("reader", "0", "reader", "Go to the reader"),
        ("roster", "1", "roster", "Go to the Roster"),
        ("frontier", "2", "frontier", "Go to the Frontier"),
        ("board", "3", "board", "Go to the Board"),
        ("log", "4", "log", "Go to the Log"),
        ("question", "Q", "question", "Read the question, options and context"),
        footer=4,
    ),
    *_group(
        "Home",
        ("new_run", "n", "new run", "Start a new run"),
        ("resume_saved", "R", "resume", "Resume the selected run"),
        ("find_nodes", "f", "find nodes", "Find agent CLIs, keys and local servers"),
        footer=3,
    ),
    *_group("Pick", ("tick", "space", "tick", "Tick or untick the node"), footer=1),
    *_group("Form", ("start", "ctrl+s", "start", "Start the run"), footer=1),
    *_group("Write", ("editor", "ctrl+o", "editor", "Write the text in $EDITOR"), footer=1),
    *_group(
        "Move",
        ("open", "enter", "open", "Open what is selected"),
        ("search", "/", "search", "Search"),
        ("down", "j down", "down", "Move down"),
        ("up", "k up", "up", "Move up"),
        ("page_down", "pagedown ctrl+d", "page down", "Move a page down"),
        ("page_up", "pageup ctrl+u", "page up", "Move a page up"),
        ("top", "g home", "top", "Go to the top"),
        ("bottom", "G end", "bottom", "Go to the end, and follow it"),
        ("next_pane", "tab", "next pane", "Go to the next pane"),
        ("previous_pane", "shift+tab", "previous pane", "Go to the previous pane"),
        footer=2,
    ),
    *_group(
        "Everywhere",
        ("back", "escape", "back", "Back out"),
        ("help", "? f1", "help", "Show the keys"),
        ("quit", "q ctrl+c ctrl+q", "quit", "Quit; asks first if a run is live"),
        ("palette", "ctrl+p", "commands", "Open the command palette"),
        ("theme", "ctrl+t", "theme", "Choose a theme"),
        footer=3,
    ),
)

SCREEN_GROUPS = {
    "run": ("Steer", "Read", "Move", "Everywhere"),
    "home": ("Home", "Move", "Everywhere"),
    "picker": ("Pick", "Move", "Everywhere"),
    "form": ("Form", "Write", "Everywhere"),
}


def act_action(kind: ActKind) -> Action:
    """A protocol's structured act. Its key works while its pane has the focus."""
    label = kind.label.lower()
    return Action(ACT_PREFIX + kind.kind, kind.pane.capitalize(), (kind.key,), label, kind.help, True)
