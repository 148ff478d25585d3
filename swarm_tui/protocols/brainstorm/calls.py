"""A brainstorm's calls: who is asked, what they may see, and what their reply has to meet."""

from dataclasses import dataclass, field, replace

from swarm_tui.kit import (
    LEAD,
    Call,
    Draft,
    Malformed,
    Prompt,
    Reply,
    Run,
    Seat,
    json_form,
    literal,
    seat_id,
    seats_by_name,
)
from swarm_tui.protocols.brainstorm import drafts, prompts
from swarm_tui.protocols.brainstorm.axes import Axis, check_axes
from swarm_tui.protocols.brainstorm.options import BrainstormOptions, panel_nodes
from swarm_tui.protocols.brainstorm.pool import Pool
from swarm_tui.protocols.brainstorm.replies import Cast, Criticism, Panel, Proposal, Synthesis, Turn
from swarm_tui.protocols.brainstorm.rounds import find_axis, judge, reweigh

CASTER, PANEL, SYNTHESIZER, CRITICISM = "caster", "panel", "synthesizer", "criticism"


def section(round: int) -> tuple[str, ...]:
    return (f"Round {round}",)


@dataclass
class Calls:
    run: Run
    options: BrainstormOptions
    _personas: dict[str, Seat] = field(default_factory=dict)
    _panels: list[Seat] = field(default_factory=list)
    """In batched mode, one for each node that plays the panel."""

    def seat_all(self, axes: tuple[Axis, ...]) -> None:
        if self.options.mode == "isolated":
            ids, personas = [axis.id for axis in axes], [axis.persona for axis in axes]
            seats = seats_by_name(self.run.setup, ids, personas, reserved=(CASTER, SYNTHESIZER, LEAD))
            self._personas = dict(zip(ids, seats, strict=True))
        else:
            for node in panel_nodes(self.run.setup.nodes, self.run.setup.lead):
                self._panels.append(
                    Seat(id=seat_id(PANEL, [each.id for each in self._panels]), node=node.name, title=PANEL)
                )
        self.run.seat(*self._personas.values(), *self._panels, self._lead(SYNTHESIZER))

    async def cast(self, anyway: bool = False) -> Reply[Cast]:
        def check(cast: Cast) -> None:
            if anyway or cast.fit == "judgment":
                check_axes(cast.axes, self.options.axes)

        step, prompt = (
            "cast/anyway" if anyway else "cast",
            prompts.cast(self.topic, self.options.axes, anyway),
        )
        call = Call(step, self._lead(CASTER), "cast", 0, prompt, section=("Cast",))
        return await self.run.ask(call, json_form(Cast, check, draft=drafts.cast))

    async def persona(self, pool: Pool, axis: Axis, own_turns: list[Turn]) -> Reply[Turn]:
        seat, number, seen = self._personas[axis.id], pool.round + 1, self._seen(pool, pool.round + 1)
        call = _call(number, seat.id, seat, f"persona:{axis.id}", prompts.persona(seen, axis, own_turns))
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
        call = self._panel_call(number, number, PANEL, PANEL, prompts.panel(seen))
        return await self.run.ask(call, json_form(Panel, check, draft=drafts.panel))

    async def synthesizer(self, pool: Pool) -> Reply[Synthesis]:
        def check(synthesis: Synthesis) -> None:
            judge(pool, synthesis)

        number, seen = pool.round, self._seen(pool, pool.round)
        call = _call(number, SYNTHESIZER, self._lead(SYNTHESIZER), SYNTHESIZER, prompts.synthesis(seen))
        return await self.run.ask(
            call, json_form(Synthesis, check, draft=lambda data: drafts.synthesis(pool, data))
        )

    async def cross(self, pool: Pool, parents: tuple[str, ...]) -> Reply[Proposal]:
        prompt = prompts.cross(self.topic, [pool[id] for id in parents])
        call = _call(pool.round, f"cross/{'-'.join(parents)}", self._lead(SYNTHESIZER), "cross", prompt)
        return await self.run.ask(call, json_form(Proposal, draft=lambda data: Draft(literal(data["text"]))))

    async def criticism(self, pool: Pool, axes: tuple[Axis, ...]) -> Reply[Criticism]:
        listed = [each.id for each in pool.shortlist]

        def check(criticism: Criticism) -> None:
            attacked = {each.target for each in criticism.critiques if find_axis(pool, each.axis)}
            if attacked != set(listed):
                raise Malformed(f"the targets have to be {', '.join(listed)}: each of them, and no other")

        prompt = prompts.criticism(prompts.Seen(self.topic, pool, pool.shortlist), axes)
        if seat := self._personas.get(axes[0].id):
            call = _call(pool.round, f"criticism/{seat.id}", seat, CRITICISM, prompt)
        else:
            call = self._panel_call(pool.round, pool.round + 1, f"criticism/{PANEL}", CRITICISM, prompt)
        return await self.run.ask(call, json_form(Criticism, check, draft=drafts.criticism))

    async def reweighing(self, pool: Pool) -> Reply[Synthesis]:
        def check(synthesis: Synthesis) -> None:
            reweigh(pool, synthesis)

        prompt = prompts.reweighing(prompts.Seen(self.topic, pool, pool.shortlist))
        call = _call(pool.round, f"criticism/{SYNTHESIZER}", self._lead(SYNTHESIZER), SYNTHESIZER, prompt)
        return await self.run.ask(
            call, json_form(Synthesis, check, draft=lambda data: drafts.synthesis(pool, data))
        )

    def _panel_call(self, round: int, turn: int, step: str, role: str, prompt: Prompt) -> Call:
        """If its node fails, the panel's other nodes are tried, and the lead last."""

        async def others() -> list[str]:
            return [*(seat.node for seat in self._panels), self.run.setup.lead.name]

        seat = self._panels[(turn - 1) % len(self._panels)]
        return replace(_call(round, step, seat, role, prompt), retry_on=others)

    @property
    def topic(self) -> prompts.Topic:
        return prompts.Topic(self.run.setup.question, self.options.constraints)

    def _seen(self, pool: Pool, number: int) -> prompts.Seen:
        live = self.run.shuffled(f"r{number}/pool", pool.having("proposed", "frontier"))
        return prompts.Seen(self.topic, pool, live)

    def _lead(self, id: str) -> Seat:
        return self.run.lead_seat(id)


def _call(round: int, step: str, seat: Seat, role: str, prompt: Prompt) -> Call:
    return Call(f"r{round}/{step}", seat, role, round, prompt, section=section(round))


def _check_turn(pool: Pool, turn: Turn) -> None:
    ids = [each.id for each in pool.candidates]
    if ids and turn.critique and turn.critique.target not in ids:
        live = ", ".join(each.id for each in pool.having("frontier"))
        raise Malformed(f"there is no candidate {turn.critique.target!r} to critique; the pool holds {live}")
