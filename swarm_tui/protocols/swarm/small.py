"""The swarm's prompts for a small model: one short instruction, and a grammar for the form."""

from collections.abc import Sequence
from typing import get_args

from swarm_tui.kit import History, Prompt, quoted
from swarm_tui.kit.small import (
    REST,
    SENTENCE,
    TOKENS_A_SENTENCE,
    grammar,
    json_of,
    json_words,
    more_sentences,
    prose,
)
from swarm_tui.protocols.swarm import domains as roles
from swarm_tui.protocols.swarm.merges import Level
from swarm_tui.protocols.swarm.plan import Plan
from swarm_tui.protocols.swarm.prompts import Parts, shared, task_record
from swarm_tui.protocols.swarm.verdicts import BREAKER_WORDS, REVIEW_WORDS, Selection
from swarm_tui.protocols.swarm.work import Swarm

LEAD = "You lead a small team."
MOST_TASKS = 2
_WORK_TOKENS = 700
_VERDICT_LINE = "\n\n### Verdict: "

_BULLETS = {
    roles.INGEST: "List the goal of the task, its main constraint, and what is missing.",
    roles.ANALYSIS: "List the three main risks of this task.",
    roles.SYNTHESIS: "List three things that the deliverable must contain or do.",
    roles.REVISE: "List three things that the deliverable must contain or do, answering the objections.",
    roles.DECOMPOSE: "List the parts of the deliverable that have to be written.",
}
_VERDICTS = {
    roles.REVIEW: ("Would this specification do the task? Say yes or no, and why.", REVIEW_WORDS),
    roles.SENIOR: ("Would the last specification do the task? Say yes or no, and why.", REVIEW_WORDS),
    roles.BREAKER: ("Does the work do this task? Say yes or no, and why.", BREAKER_WORDS),
}
_WORK = {
    roles.MAKER: "Do this task now, in under 120 words. Give only the finished work.",
    roles.FIXER: "Write the work again without those flaws, in under 120 words. Give only the finished work.",
}
_DIFF = "Write a change to a file as a unified diff in a ```diff block."


def for_persona(work: Swarm, role: str, parts: Parts) -> Prompt:
    persona = f"You are the team's {work.cast[role].name.lower()}."
    # It reads slowly and is easily distracted, so it gets only what the step cannot do without.
    needed = tuple(part for part in parts if not isinstance(part, History))
    if role in _WORK:
        ask = f"{_WORK[role]} {_DIFF}" if work.folder else _WORK[role]
        return Prompt(persona, ask, shared(work), needed, max_tokens=_WORK_TOKENS, temperature=0.3)
    if role in _VERDICTS:
        # Left to pick a keyword freely, it says "yes, this works" and then FAIL.
        ask, (best, *worse) = _VERDICTS[role]
        yes, no = prose("Yes, ", REST, _VERDICT_LINE + best), prose("No, ", REST, _VERDICT_LINE, tuple(worse))
        form, sentences = grammar(prose((yes, no))), 2
    else:
        sentences = min(MOST_TASKS, work.options.max_tasks) if role == roles.DECOMPOSE else 3
        ask, form = _BULLETS[role], grammar(*[prose("- ", SENTENCE, "\n")] * sentences)
    ask, tokens = f"{ask} Use short sentences.", sentences * TOKENS_A_SENTENCE
    return Prompt(persona, ask, shared(work), needed, grammar=form, max_tokens=tokens)


def classify(work: Swarm) -> Prompt:
    ask = f"Which kind of work is this: {', '.join(roles.DOMAINS)}? Reply in JSON, and name its deliverable."
    return _for_lead(
        work, ask, (), json_of(roles.Classified, domain=..., deliverable=json_words(30)), sentences=2
    )


def merge(work: Swarm, parts: Parts, headings: Sequence[str]) -> Prompt:
    form = prose(
        *(prose(f"## {heading}\n", SENTENCE, "\n\n") for heading in headings),
        prose("Agreement: ", get_args(Level)),
        prose("\nContradictions: ", ("none", SENTENCE)),
        prose("\nResolution: ", ("N/A", SENTENCE)),
    )
    ask = "Merge these notes, with one short sentence under each heading. Then say whether they agreed."
    return _for_lead(work, ask, parts, form, sentences=len(headings) + 3)


def plan(work: Swarm, parts: Parts) -> Prompt:
    most = min(MOST_TASKS, work.options.max_tasks)
    tasks = [{"id": f"t{number}", "title": json_words(12), "brief": ...} for number in range(1, most + 1)]
    form = json_of(Plan, tasks=tuple(tasks[:count] for count in range(1, most + 1)), agreement=...)
    ask = f"Turn this into at most {most} tasks, in JSON. Each has a title and a one-sentence brief."
    return _for_lead(work, ask, parts[1:], form, sentences=3 * most)


def select(work: Swarm, parts: Parts) -> Prompt:
    form = json_of(Selection, choice=tuple(range(1, len(parts))))  # the first part is the task
    return _for_lead(work, "Which candidate does the task best? Reply in JSON.", parts, form, sentences=1)


def summary(work: Swarm) -> Prompt:
    parts = (task_record(work),) if work.tasks else (quoted("notes", work.specification or work.summary),)
    ask = "Say in two short sentences what was done, and what was not."
    return _for_lead(work, ask, parts, prose(SENTENCE, more_sentences(1, 1)), sentences=3)


def _for_lead(work: Swarm, ask: str, parts: Parts, form: str, sentences: int) -> Prompt:
    tokens = sentences * TOKENS_A_SENTENCE
    return Prompt(
        LEAD, ask, shared(work), parts, with_context=False, grammar=grammar(form), max_tokens=tokens
    )
