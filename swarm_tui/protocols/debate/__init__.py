"""Several advisors argue one question over rounds, and a moderator writes the synthesis."""

from swarm_tui.kit import Protocol, Sequel
from swarm_tui.protocols.debate.flow import count_calls, debate
from swarm_tui.protocols.debate.options import DebateOptions
from swarm_tui.protocols.debate.requests import ANSWER

PROTOCOL = Protocol(
    name="debate",
    version=1,
    summary="Advisors argue a question over rounds, and a moderator writes the synthesis.",
    options=DebateOptions,
    flow=debate,
    calls=count_calls,
    needs_two_families=True,
    checks_quotes=True,
    act_kinds=(ANSWER,),
    attaches_named_files=True,
    sequel=Sequel(key="B", label="Debate it", after=("ask",), same_question=True),
    answer_form="Use two Markdown headings: `## Recommended Path Forward` and `## Next Steps`.",
)
