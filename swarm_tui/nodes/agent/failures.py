"""What a CLI said went wrong, sorted by whether a retry can help, and given its cure."""

import re
import time
from dataclasses import dataclass

from swarm_tui.domain.node import FailureKind, NodeError
from swarm_tui.nodes.agent.adapter import Adapter
from swarm_tui.nodes.agent.reset_times import seconds_until_reset
from swarm_tui.nodes.program import CANNOT_RUN

_STATUS = r"(?:status(?: code)?|error code|API Error|HTTP|\"code\")\W{1,3}([45]\d\d)\b"
_USED_UP = (
    r"usage.?limit|hit your (?:\w+ )?limit|(?:hour|daily|weekly|monthly|session) (?:limit|quota)|per.?day"
    r"|insufficient.(?:quota|credit|balance|funds)|credit balance|out of (?:credits|extra usage)|spend.?limit"
    r"|TerminalQuotaError|quota will reset|exhausted your|quota (?:reached|exceeded\.)|no quota"
    r"|check your plan and billing"
)
_SHORT_WAIT = 120.0  # Google words a limit for each minute as it words a used-up quota
_SIGNED_OUT = (
    r"not (?:logged|signed) in|/login|unauthori[sz]ed|unauthenticated|authentication (?:required|failed)"
    r"|no authentication|auth method|api.key (?:is )?(?:not valid|invalid|missing|expired)|no key found"
    r"|(?:invalid|incorrect) (?:x-)?api.key|IneligibleTier|(?:must specify|missing) .{0,30}(?:_KEY|variable)"
)
_NO_SUCH_MODEL = (
    r"model.?not.?found|(?:invalid|unknown|no such) model|issue with the selected model"
    r"|model\b.{0,80}\b(?:does not exist|not (?:available|supported|found))"
)
_TOO_LONG = r"context.?(?:length|window)|prompt is too long|input token count"
_FLAGS_CHANGED = r"(?:unknown|unexpected|unrecognized|no such) (?:option|argument|flag)|not defined: -"
_CUT = r"stream (?:closed|disconnected|ended)|finish.?reason|max_output_tokens|output token (?:limit|max)"


@dataclass
class Failure(Exception):
    """Raised by decoders, with whatever the CLI let them know."""

    said: str
    status: int | None = None
    """The provider's HTTP status."""
    exit_status: int | None = None
    clues: str = ""
    """Error codes and the like, which help to sort it and are not shown."""
    resets_at: float | None = None
    kind: FailureKind | None = None
    otherwise: FailureKind = "transient"
    """Its kind if nothing that was said tells more."""

    def as_error(self, adapter: Adapter) -> NodeError:
        wait = max(self.resets_at - time.time(), 0.0) if self.resets_at else seconds_until_reset(self.said)
        kind, cure = (self.kind, "") if self.kind else self._kind_and_cure(adapter, wait)
        said = self.said.strip()
        if cure and self.exit_status:  # a process's error ends with the tail of its stderr
            said = f"{cure}; it {said}"
        elif cure:
            said = f"{said.rstrip('.')}; {cure}"
        return NodeError(said, kind, retry_after=wait if kind in ("limit", "transient") else None)

    def _kind_and_cure(self, adapter: Adapter, wait: float | None) -> tuple[FailureKind, str]:
        by_exit = adapter.exits.get(self.exit_status or 0)
        named = re.search(_STATUS, self.said, re.IGNORECASE)
        status = self.status or (int(named[1]) if named else 0)
        if by_exit == "violation":
            return by_exit, ""
        if self.exit_status in CANNOT_RUN:
            return "gone", adapter.install
        if status == 402 or self._mentions(_USED_UP):
            brief = wait is not None and wait < _SHORT_WAIT and self._mentions("retry in")
            return ("transient", "") if brief else ("limit", "")
        if status in (408, 409, 429) or status >= 500:
            return "transient", ""
        if status in (401, 403) or self._mentions(_SIGNED_OUT):
            return "permanent", adapter.sign_in
        if status == 404 or self._mentions(_NO_SUCH_MODEL):
            return "permanent", "check this node's model"
        if status == 413 or self._mentions(_TOO_LONG):
            return "permanent", "give less context, or seat a model with a larger window"
        if self._mentions(_FLAGS_CHANGED):
            return (
                "permanent",
                "check this node's args, and run `swarm-tui doctor` to see if flags have changed",
            )
        if self._mentions(_CUT):
            return "cut_off", ""
        return ("permanent" if status else by_exit or self.otherwise), ""

    def _mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, f"{self.said} {self.clues}", re.IGNORECASE))
