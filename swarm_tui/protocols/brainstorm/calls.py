"""A brainstorm's calls: who is asked, what they may see, and what their reply has to meet."""

from dataclasses import dataclass, field

from swarm_tui.domain.forms import Draft, Malformed, json_form
from swarm_tui.domain.run import Call, Reply, Run
from swarm_tui.domain.seat import Seat, seat_id
from swarm_tui.domain.steering import LEAD
from swarm_tui.protocols.brainstorm import compact, drafts, prompts
from swarm_tui.protocols.brainstorm.axes import Axis, check_axes
from swarm_tui.protocols.brainstorm.brief import Brief
from swarm_tui.protocols.brainstorm.pool import Pool
from swarm_tui.protocols.brainstorm.replies import Cast, Cross, Panel, Synthesis, Turn
from swarm_tui.protocols.brainstorm.rounds import find_axis, judge
from swarm_tui.text.markdown import literal

CASTER, PANEL, SYNTHESIZER = "caster", "panel", "synthesizer"


def section(round: int) -> tuple[str, ...]:
    return (f"Round {round}",)


@dataclass
class Calls:
    run: Run
    brief: Brief
    _personas: dict[str, Seat] = field(default_factory=dict)

    def seat_all(self, axes: tuple[Axis, ...]) -> None:
        nodes = self.run.setup.nodes
        for index, axis in enumerate(axes if self.brief.mode == "isolated" else ()):
            taken = {CASTER, SYNTHESIZER, LEAD, *(seat.id for seat in self._personas.values())}
            node = nodes[index % len(nodes)].name
            self._personas[axis.id] = Seat(id=seat_id(axis.id, taken), node=node, title=axis.persona)
        self.run.seat(*(self._personas.values() or [self._lead(PANEL)]), self._lead(SYNTHESIZER))

    async def cast(self, anyway: bool = False) -> Reply[Cast]:
        def check(cast: Cast) -> None:
            if anyway or cast.fit == "judgment":
                check_axes(cast.axes, self.brief.axes)

        wanted = (self._topic, self.brief.axes)
        step, prompt = "cast/anyway" if anyway else "cast", prompts.cast(*wanted, anyway)
        call = Call(step, self._lead(CASTER), "cast", 0, prompt, compact.cast(*wanted), ("Cast",))
        return await self.run.ask(call, json_form(Cast, check, draft=drafts.cast))

    async def persona(self, pool: Pool, axis: Axis, own_turns: list[Turn]) -> Reply[Turn]:
        seat, number, seen = self._personas[axis.id], pool.round + 1, self._seen(pool, pool.round + 1)
        call = Call(
            step=f"r{number}/{seat.id}",
            seat=seat,
            role=f"persona:{axis.id}",
            round=number,
            prompt=prompts.persona(seen, axis, own_turns),
            compact=compact.persona(seen, axis),
            section=section(number),
        )
        form = json_form(
            Turn, lambda turn: _check_turn(pool, turn), draft=lambda data: drafts.turn(axis.id, data)
        )
        return await self.run.ask(call, form)

    async def panel(self, pool: Pool) -> Reply[Panel]:
        def check(panel: Panel) -> None:
            wanted = [axis.id for axis in pool.axes]
            if sorted(find_axis(pool, turn.axis) for turn in panel.turns) != sorted(wanted):
                raise Malformed(f"there must be exactly one turn for each of {', '.join(wanted)}")
            for turn in panel.turns:
                _check_turn(pool, turn)

        number, seen = pool.round + 1, self._seen(pool, pool.round + 1)
        asked = (prompts.panel(seen), compact.panel(seen))
        call = Call(f"r{number}/{PANEL}", self._lead(PANEL), PANEL, number, *asked, section(number))
        return await self.run.ask(call, json_form(Panel, check, draft=drafts.panel))

    async def synthesizer(self, pool: Pool) -> Reply[Synthesis]:
        def check(synthesis: Synthesis) -> None:
            judge(pool, synthesis)

        number, seen = pool.round, self._seen(pool, pool.round)
        asked = (prompts.synthesis(seen), compact.synthesis(seen))
        call = Call(
            f"r{number}/{SYNTHESIZER}", self._lead(SYNTHESIZER), SYNTHESIZER, number, *asked, section(number)
        )
        return await self.run.ask(
            call, json_form(Synthesis, check, draft=lambda data: drafts.synthesis(pool, data))
        )

    async def cross(self, pool: Pool, parents: tuple[str, ...]) -> Reply[Cross]:
        pair, number = [pool[id] for id in parents], pool.round
        asked = (prompts.cross(self._topic, pair), compact.cross(self._topic, pair))
        step = f"r{number}/cross/{'-'.join(parents)}"
        call = Call(step, self._lead(SYNTHESIZER), "cross", number, *asked, section(number))
        return await self.run.ask(call, json_form(Cross, draft=lambda data: Draft(literal(data["text"]))))

    @property
    def _topic(self) -> prompts.Topic:
        return prompts.Topic(self.run.setup.question, self.brief.constraints)

    def _seen(self, pool: Pool, number: int) -> prompts.Seen:
        live = self.run.shuffled(f"r{number}/pool", pool.having("proposed", "frontier"))
        return prompts.Seen(self._topic, pool, live)

    def _lead(self, id: str) -> Seat:
        return self.run.lead_seat(id)


def _check_turn(pool: Pool, turn: Turn) -> None:
    ids = [each.id for each in pool.candidates]
    if ids and turn.critique and turn.critique.target not in ids:
        live = ", ".join(each.id for each in pool.having("frontier"))
        raise Malformed(f"there is no candidate {turn.critique.target!r} to critique; the pool holds {live}")
