"""Every node answers side by side, and the user can keep replying."""

from swarm_tui.kit import Act, Options, Protocol, Sequel
from swarm_tui.protocols.ask.flow import converse, count_calls

PROTOCOL = Protocol(
    name="ask",
    version=1,
    summary="Every node answers side by side, with no synthesis, and you can keep replying.",
    options=Options,
    flow=converse,
    calls=count_calls,
    unit="turn",
    attaches_named_files=True,
    checks_quotes=True,
    takes=(Act.WRAP_UP,),
    sequel=Sequel(key="a", label="Follow up"),
)
