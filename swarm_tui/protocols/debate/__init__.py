"""Several advisors argue one question over rounds, and a moderator writes the synthesis."""

from swarm_tui.domain.protocol import Protocol, Sequel
from swarm_tui.protocols.debate.brief import Brief
from swarm_tui.protocols.debate.flow import count_calls, debate

PROTOCOL = Protocol(
    name="debate",
    version=1,
    summary="Advisors argue a question over rounds, and a moderator writes the synthesis.",
    options=Brief,
    flow=debate,
    calls=count_calls,
    needs_two_families=True,
    attaches_named_files=True,
    sequel=Sequel(key="B", label="Debate it", after=("ask",), same_question=True),
    answer_form="Use two Markdown headings: `## Recommended Path Forward` and `## Next Steps`.",
)
