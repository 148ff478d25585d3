"""A thesis meets its antithesis, and their synthesis ends the run or becomes the next thesis."""

from swarm_tui.kit import Protocol
from swarm_tui.protocols.dialectic.flow import DialecticOptions, count_calls, dialectic

PROTOCOL = Protocol(
    name="dialectic",
    version=1,
    summary="Thesis, antithesis and synthesis, repeated until one answer stands.",
    options=DialecticOptions,
    flow=dialectic,
    calls=count_calls,
    checks_quotes=True,
    attaches_named_files=True,
)
