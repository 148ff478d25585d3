"""Three phases turn a task into a reviewed deliverable: gather, specify, produce."""

from swarm_tui.kit import EDIT_EFFECTS, Act, Protocol
from swarm_tui.protocols.swarm.acts import ACT_KINDS
from swarm_tui.protocols.swarm.flow import swarm
from swarm_tui.protocols.swarm.options import SwarmOptions
from swarm_tui.protocols.swarm.preflight import count_calls, preflight, run_baseline

PROTOCOL = Protocol(
    name="swarm",
    version=2,
    summary="Three phases turn a task into a patch or a document: gather, specify, produce.",
    options=SwarmOptions,
    flow=swarm,
    calls=count_calls,
    subject="task",
    example='"Add a cache to the loader" -c src',
    unit="phase",
    needs_two_families=True,
    runs_unattended=True,
    takes=(Act.WRAP_UP,),
    act_kinds=ACT_KINDS,
    answer_form="Hand over the finished deliverable, with any change to a file as a diff.",
    preflight=preflight,
    effects=EDIT_EFFECTS,
    command=SwarmOptions.command,
    before_start=run_baseline,
)
