"""The file of questions, read whole before any call is made."""

import json
import os
from pathlib import Path

from swarm_tui.kit import Check, Places, Prepared, Record, Refused, Setup, one_line
from swarm_tui.protocols.evaluation.options import EvalOptions
from swarm_tui.protocols.evaluation.question_rows import FORM, rows_of
from swarm_tui.protocols.evaluation.scoring import normal

_MOST_BYTES = 8 * 1024 * 1024


class Question(Record):
    question: str
    answer: str


class Material(Record):
    questions: tuple[Question, ...]


def preflight(setup: Setup, options: EvalOptions, places: Places) -> Prepared:
    if setup.settings.compare:
        raise Refused("An eval is a comparison already; leave out --compare.")
    path = Path(os.path.expanduser(setup.question))
    if "\n" in setup.question or setup.question.startswith(("{", "[{")):  # `-` gave the lines themselves
        raise Refused("An eval reads its questions from a file, not from standard input; save them first.")
    rows = rows_of(places.read_text(path, _MOST_BYTES), path)
    questions = [_read(fields, where) for where, fields in rows]
    if not questions:
        raise Refused(f"{path} holds no question; write one {FORM} on each line.")
    material = Material(questions=tuple(questions[: options.limit]))
    check = Check(text=f"Questions: {len(material.questions)} of {len(questions)}")
    masked = sum(known.question.count("[masked]") for known in material.questions)
    warning = Check(text=f"Masked what looks like a secret in {path} ({masked})", warning=True)
    return Prepared((check, warning) if masked else (check,), material=material.model_dump(mode="json"))


def _read(data: object, where: str) -> Question:
    keys = {key.strip().lower(): value for key, value in data.items()} if isinstance(data, dict) else {}
    question, answer = keys.get("question"), keys.get("answer")
    if isinstance(answer, bool | int | float):
        answer = json.dumps(answer)
    if not isinstance(question, str) or not one_line(question):
        raise Refused(f"{where}: it has no question as text; give each row a question and an answer.")
    if not isinstance(answer, str) or not normal(answer):
        raise Refused(
            f"{where}: it has no answer as text or a number; give each row a question and an answer."
        )
    return Question(question=Places.masked(question).strip(), answer=one_line(answer))
