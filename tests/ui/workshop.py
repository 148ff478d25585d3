"""A protocol that the screen has never heard of, and that uses every shape and kind of act."""

from pydantic import BaseModel

from swarm_tui.domain.facts import Item, Line, Pane, Result, Stage
from swarm_tui.domain.forms import Draft, json_form
from swarm_tui.domain.options import Options
from swarm_tui.domain.prompt import Prompt
from swarm_tui.domain.protocol import Protocol
from swarm_tui.domain.run import Call
from swarm_tui.domain.seat import Seat
from swarm_tui.domain.steering import ActKind

ACTS = ("pin", "cross", "edit")
DIFF = "```diff\n--- a/x.py\n+++ b/x.py\n@@ -1 +1 @@\n-old_line\n+new_line\n```"


class Ideas(BaseModel):
    ideas: list[str]


def draft(data):
    ideas = data.get("ideas", [])
    items = tuple(Item(pane="frontier", id=f"new{n}", text=text, rank=9) for n, text in enumerate(ideas))
    return Draft("\n".join(f"- {text}" for text in ideas), items)


def idea(id, text, **more):
    return Item(**{"pane": "frontier", "id": id, "text": text, "acts": ACTS, **more})


FACTS = (
    Stage(title="Sketching", then="polishing"),
    Pane(name="frontier", holds="ideas", columns=("speed", "price")),
    Pane(name="board", holds="signals", caption="Two ticks from convergence"),
    idea("c2", "A canoe", rank=2, tags=("cheap",), cells={"speed": "loses", "price": "wins"}),
    idea("c1", "A bridge", rank=1, state="pinned", tone="good", tags=("fast", "safe"), source="bridge plan"),
    idea("c3", "A cable ferry", rank=3, state="hybrid", tone="accent", parents=("c1", "c2"), detail=DIFF),
    idea("c4", "With a bell", rank=0, under="c3", state="pruned", tone="faded", acts=(), parents=("c3",)),
    Item(pane="board", id="s1", text="Floods", bar=0.75, series=(0, 0.4, 0.75), numbers={"backers": 3}),
    Line(text="first of left", section=("Phase 1", "Left")),
    Line(text="first of right", section=("Phase 1", "Right")),
    Line(text="second of left", section=("Phase 1", "Left")),
)


async def flow(run, options):
    seats = [Seat(id=node.name, node=node.name) for node in run.setup.nodes]
    run.seat(*seats)
    run.record("opening", *FACTS)

    def ask(seat):
        call = Call(f"r1/{seat.id}", seat, "maker", 1, Prompt("", "Ideas?"), section=("Sketches",))
        return run.ask(call, json_form(Ideas, draft=draft))

    await run.each(seats, ask)
    taken = await run.gate("sketched", "Sketching", after=1)
    return Result(outcome={"acts": [[a.kind, [*a.targets], a.text, a.choice] for a in taken.acts]})


def kind(name, key, pane="frontier", **more):
    return ActKind(kind=name, label=name.capitalize(), help=f"{name} it", key=key, pane=pane, **more)


WORKSHOP = Protocol(
    name="workshop",
    version=1,
    summary="Tries every shape.",
    options=Options,
    flow=flow,
    calls=lambda setup, options: (len(setup.nodes), len(setup.nodes)),
    act_kinds=(
        kind("pin", "p"),
        kind("cross", "x", targets=2),
        kind("edit", "E", text="editor"),
        kind("create", "c", "board", targets=0, text="required", choices=("risk", "idea")),
    ),
)
