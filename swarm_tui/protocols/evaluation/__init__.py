"""Whether a debate beats one model, or a vote of as many calls, on questions with known answers."""

from swarm_tui.kit import Act, Protocol
from swarm_tui.protocols.evaluation.flow import count_calls, evaluate
from swarm_tui.protocols.evaluation.options import EvalOptions
from swarm_tui.protocols.evaluation.questions import preflight

PROTOCOL = Protocol(
    name="eval",
    version=1,
    summary="Score one model, a vote and a debate on a JSON Lines file of questions and answers.",
    options=EvalOptions,
    flow=evaluate,
    calls=count_calls,
    subject="file",
    subject_is_path=True,
    example="questions.jsonl",
    unit="question",
    needs_two_families=True,
    takes=(Act.WRAP_UP,),
    preflight=preflight,
)
