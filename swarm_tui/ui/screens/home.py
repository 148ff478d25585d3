"""Home: start a run, open or resume a saved one, and see the nodes."""

from rich.text import Text
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.plain import one_line
from swarm_tui.launch.config import load_config
from swarm_tui.launch.plan import load_protocol, protocol_names
from swarm_tui.library.folders import runs_dir
from swarm_tui.library.reading import load_state
from swarm_tui.ui.resuming import resume
from swarm_tui.ui.screens.finding import offer_nodes
from swarm_tui.ui.screens.form import FormScreen
from swarm_tui.ui.screens.saved import SavedRuns
from swarm_tui.ui.source import Source
from swarm_tui.ui.widgets.action_screen import ActionScreen
from swarm_tui.ui.widgets.dialogs import SearchBar
from swarm_tui.ui.widgets.footer import KeyFooter
from swarm_tui.ui.widgets.lines import Row, Rows

_TAGLINE = "  One hard question, several models, and nothing hidden."


class HomeScreen(ActionScreen):
    KIND = "home"

    def __init__(self) -> None:
        super().__init__()
        self._new, self._saved, self._configured = Rows("new", "New run"), SavedRuns(), Rows("nodes", "Nodes")
        self._protocols = {name: _summary(name) for name in protocol_names()}
        self._config_problem = ""
        try:
            self._infos = [node.info for node in load_config().nodes.values()]
        except Refused as refusal:
            self._infos, self._config_problem = [], one_line(str(refusal))

    def compose(self) -> ComposeResult:
        yield Static(Content.assemble("swarm-tui", (_TAGLINE, "not bold $text-muted")), classes="title")
        yield from (self._new, self._saved, self._configured)
        yield KeyFooter(self.perform)

    def on_mount(self) -> None:
        self._saved.load()

    def redraw(self) -> None:
        colours = self.app.colours
        rows = [
            Row(
                name,
                self._new.wrapped(Text.assemble((f"{name:<12}", f"bold {colours.accent}"), summary), 12, 2),
            )
            for name, summary in self._protocols.items()
        ]
        self._new.set_rows(rows)
        self._saved.draw()
        self._draw_nodes()
        for pane, share in ((self._new, 2), (self._configured, 4)):
            pane.styles.height = min(pane.virtual_size.height + 2, self.size.height // share)
        super().redraw()

    def _draw_nodes(self) -> None:
        colours, rows = self.app.colours, []
        for info in self._infos:
            facts = (
                info.family,
                info.model,
                info.kind,
                info.billing * (info.billing != "unknown"),
                "premium" * info.premium,
            )
            about = one_line(" · ".join(filter(None, facts)))
            rows.append(
                Row(
                    info.name,
                    [Text.assemble((f"{one_line(info.name):<11} ", "bold"), (about, colours.faded))],
                )
            )
        notice = self._config_problem or (
            "None is configured, so runs use a small embedded model. It shows how this works, and its advice "
            f"is not to be trusted. Press {self.app.keymap.shown('find_nodes')} to add the agent CLIs, keys "
            "and local servers of this machine."
        )
        tone = colours.bad if self._config_problem else colours.warning
        self._configured.set_rows(
            rows, [] if rows else self._configured.wrapped(Text.assemble((notice, tone)))
        )

    def why_not(self, id: str) -> str | None:
        run = self._saved.summaries.get(self._saved.selected or "") if self.focused is self._saved else None
        match id:
            case "resume_saved" if not (run and run.resumable):
                return (
                    f"That run is {run.status}, and cannot be resumed."
                    if run
                    else "Select a saved run first."
                )
            case "open" if self.focused is self._saved and not run:
                return "There is no saved run to open."
            case "back" if not self._saved.needle:
                return f"This is home; {self.app.keymap.shown('quit')} quits."
        return None

    def do_open(self) -> None:
        if self.focused is self._saved:
            self.app.open_run(Source.saved(runs_dir() / (self._saved.selected or "")))
        elif self.focused is self._configured:
            self.do_find_nodes()
        else:
            self.do_new_run()

    def do_new_run(self) -> None:
        self.app.go(FormScreen(load_protocol(self._new.selected or "")))

    def do_resume_saved(self) -> None:
        folder = runs_dir() / (self._saved.selected or "")
        resume(self.app, folder, load_state(folder))

    def do_find_nodes(self) -> None:
        offer_nodes(self.app, then=self.app.go_home, quietly=False)

    def do_search(self) -> None:
        self.set_focus(self._saved)
        self.app.show(SearchBar(self._narrow))

    def do_back(self) -> None:
        self._narrow("")

    def do_down(self) -> None:
        self._step(1)

    def do_up(self) -> None:
        self._step(-1)

    def _step(self, by: int) -> None:
        """Past the end of one list lies the next."""
        panes: list[Rows] = [self._new, self._saved, self._configured]
        pane = self.focused if isinstance(self.focused, Rows) else self._new
        if 0 <= pane.cursor + by < len(pane.rows):
            pane.move(by)
        elif 0 <= (place := panes.index(pane) + by) < len(panes):
            self.set_focus(panes[place])

    def _narrow(self, words: str) -> None:
        self._saved.needle = words
        self._saved.draw()
        self._saved.refresh()


def _summary(protocol: str) -> str:
    try:
        return one_line(load_protocol(protocol).summary)
    except Refused as refusal:
        return one_line(str(refusal))
