"""The brainstorm's prompts for a small model.

Such a model repeats itself and forgets a form, so a grammar holds both: each axis is chosen from a list of
its own, and a hybrid names parents from two axes before its text. Which ones is the model's choice.
"""

import re
from collections.abc import Sequence
from itertools import permutations
from typing import Any

from swarm_tui.kit import Prompt, one_line, paragraphs, quoted
from swarm_tui.kit.small import grammar, json_of, json_words, prose
from swarm_tui.protocols.brainstorm.axes import Axis
from swarm_tui.protocols.brainstorm.options import FEWEST_AXES
from swarm_tui.protocols.brainstorm.pool import Candidate
from swarm_tui.protocols.brainstorm.prompts import NOT_CODING, Seen, Topic
from swarm_tui.protocols.brainstorm.replies import Cast, Criticism, Proposal, Rulings, Synthesis, Turn, Voices

_VERDICTS = {
    "judgment": ("It asks for advice.", "It asks for ideas.", "It asks for a new name."),
    "ground_truth": ("It asks for a calculation.",),
    "research": ("It asks for a fact.",),
}
_QUALITIES = (
    ("simplicity", "brevity", "speed"),
    ("playfulness", "warmth", "delight"),
    ("clarity", "usefulness", "reliability"),
    ("originality", "boldness", "elegance"),
    ("thrift", "reach", "longevity"),
)
_TOKENS_A_PART, _QUOTE_CHARS, _TEXT_CHARS, _QUESTION_CHARS = 350, 60, 120, 300
_HYBRID = "h1"
_CLAUSE_END = re.compile(r",|\.$| (?:that|where|which|with) ")


def cast(topic: Topic, count: int | None, anyway: bool) -> Prompt:
    persona = json_words(3, "the ")
    axes = [
        {"quality": choices, "persona": persona, "id": None, "background": None}
        for choices in _QUALITIES[: count or FEWEST_AXES]
    ]
    verdicts = (json_of(Cast, why=whys, fit=fit, axes=axes) for fit, whys in _VERDICTS.items())
    ask = (
        "What does this ask for: advice, ideas, a new name, a calculation or a fact? Then list the "
        '"axes": each is a "quality" of a good answer, with a "persona", a profession known for it.'
    )
    return _prompt(topic, ask, prose(tuple(verdicts)), temperature=0.2)


def persona(seen: Seen, axis: Axis, own_turns: Sequence[object]) -> Prompt:
    ask = f"You are {axis.persona}, and care only for {axis.quality}. {_task(seen)}"
    return _prompt(seen.topic, ask, json_of(Turn, **_turn(seen, axis)), seen.live, temperature=0.8)


def panel(seen: Seen) -> Prompt:
    axes = seen.pool.axes
    voices = "; ".join(f"{axis.persona} wants {axis.quality}" for axis in axes)
    turns = [{"axis": axis.id, **_turn(seen, axis)} for axis in axes]
    ask = f"Take a turn for each of these: {voices}. {_task(seen)}"
    return _prompt(seen.topic, ask, json_of(Voices, turns=turns), seen.live, len(axes), temperature=0.8)


def criticism(seen: Seen, axes: Sequence[Axis]) -> Prompt:
    voice = tuple(axis.id for axis in axes)
    attacks = [{"axis": voice, **_attack(candidate)} for candidate in seen.live]
    ask = 'Reply in JSON. Give the "weakness" of each idea above, in one short sentence.'
    return _prompt(seen.topic, ask, json_of(Criticism, critiques=attacks), seen.live, len(seen.live))


def reweighing(seen: Seen) -> Prompt:
    return synthesis(seen, crosses=False)


def synthesis(seen: Seen, crosses: bool = True) -> Prompt:
    pairs = permutations(seen.live if crosses else (), 2)
    hybrids = [_hybrid(*pair) for pair in pairs if pair[0].axes != pair[1].axes]
    every_axis = tuple(axis.id for axis in seen.pool.axes)
    strengths = {candidate.id: candidate.axes or every_axis for candidate in seen.live}
    strengths |= {_HYBRID: every_axis} if hybrids else {}
    placings = {id: _placing(id, axes, every_axis) for id, axes in strengths.items()}

    def led_by(best: str) -> dict[str, Any]:
        others = tuple(placing for id, placing in placings.items() if id != best)
        frontier = [placings[best], *[others] * min(2, len(others))]
        return {"frontier": frontier, "pick": {"id": best, "why": json_words(40, "It is ", 2)}}

    ask = (
        f'Reply in JSON. In "hybrids", invent one new idea, {_HYBRID}, that mixes two, in a few words. '
        'In "frontier", rank the three best. Then "pick" the best, and say "why" in one short sentence.'
    )
    form = json_of(Synthesis, *map(led_by, placings), hybrids=[tuple(hybrids)] if hybrids else [])
    return _prompt(seen.topic, ask, form, seen.live, 2)


def rulings(seen: Seen) -> Prompt:
    judged = [
        {"id": candidate.id, "idea": _short(candidate, _QUOTE_CHARS), "constraint": number, "rule": rule}
        for candidate in seen.live
        for number, rule in enumerate(seen.topic.constraints, 1)
    ]
    form = json_of(Rulings, rulings=[pair | {"verdict": ("kept", "broken")} for pair in judged])
    ask = 'Reply in JSON. For each idea above, say whether the rule is "kept" or "broken".'
    return _prompt(seen.topic, ask, form, seen.live, len(judged), temperature=0.2)


def cross(topic: Topic, parents: Sequence[Candidate]) -> Prompt:
    ask = 'Invent one new idea that mixes these two, in a few words. Reply in JSON, with it as "text".'
    return _prompt(topic, ask, json_of(Proposal, **_blend(parents)), parents)


def _task(seen: Seen) -> str:
    task = (
        'Reply in JSON. In "propose", invent two new, creative ideas of your own, each in a few words. '
        "No idea may repeat."
    )
    attack = ' In "critique", give the "weakness" of one idea above, in one short sentence.'
    return task + attack if seen.live else task


def _turn(seen: Seen, axis: Axis) -> dict[str, Any]:
    attacks = tuple(_attack(rival) for rival in seen.live if rival.axes != (axis.id,))
    return {"propose": [json_words(32)] * 2, **({"critique": attacks} if attacks else {})}


def _attack(candidate: Candidate) -> dict[str, Any]:
    return {"target": candidate.id, "idea": _short(candidate, _QUOTE_CHARS), "weakness": ...}


def _hybrid(*parents: Candidate) -> dict[str, Any]:
    return {"id": _HYBRID, "parents": [parent.id for parent in parents], **_blend(parents)}


def _placing(id: str, strengths: Sequence[str], axes: Sequence[str]) -> tuple[dict[str, Any], ...]:
    return tuple(
        {"id": id, "wins": [won], "sacrifices": [tuple(axis for axis in axes if axis != won)]}
        for won in strengths
    )


def _blend(parents: Sequence[Candidate]) -> dict[str, str]:
    """Left to itself it copies a parent or writes "hybrid_name", so it is started off with the first one."""
    first, second = parents
    if " " in first.text + second.text:
        blend = json_words(16, f"{_CLAUSE_END.split(_short(first))[0]}, combined with ")
    else:
        blend = json_words(1, f"{_short(first)}-")
    return {"takes_from": _short(second, _QUOTE_CHARS), "text": blend}


def _short(candidate: Candidate, width: int = _TEXT_CHARS) -> str:
    return one_line(candidate.text, width)


def _prompt(
    topic: Topic, ask: str, form: str, pool: Sequence[Candidate] = (), size: int = 1, temperature: float = 0.5
) -> Prompt:
    lines = []
    for candidate in pool:
        weaknesses = (
            f" (weakness: {one_line(last.weakness, _TEXT_CHARS)})" for last in candidate.critiques[-1:]
        )
        lines.append(f"{candidate.id}: {_short(candidate)}{''.join(weaknesses)}")
    return Prompt(
        persona="",
        shared=topic.told(NOT_CODING),
        parts=(quoted("ideas", "\n".join(lines)),) if lines else (),
        # It heeds little of the opening, so the question stands next to the instruction again.
        ask=paragraphs(quoted("question", one_line(topic.question, _QUESTION_CHARS)), ask),
        grammar=grammar(form),
        max_tokens=size * _TOKENS_A_PART,
        temperature=temperature,
    )
