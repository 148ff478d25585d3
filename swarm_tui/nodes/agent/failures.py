"""A CLI's failure, with its cause and its cure."""

import re
import time
from dataclasses import dataclass

from swarm_tui.domain.node import FailureKind, NodeError
from swarm_tui.nodes.agent.adapter import Adapter
from swarm_tui.nodes.program import CANNOT_RUN
from swarm_tui.nodes.provider_errors import CURES, Cause, classify, node_error
from swarm_tui.nodes.reset_times import seconds_until_reset

_STATUS = re.compile(
    r"(?:status(?: code)?|error.code|API Error|HTTP|\"code\"|\(code)\W{1,3}([45]\d\d)\b", re.I
)
_MISSING_KEY = re.compile(r"(?i:missing|not set|must specify).{0,40}?\b([A-Z][A-Z0-9_]*_API_KEY)\b")
_FLAGS_CHANGED = re.compile(
    r"(?:unknown|unexpected|unrecognized|no such) (?:option|argument|flag)|not defined: -", re.I
)
_STOPPED = re.compile(r"content_filter|max_output_tokens|output token (?:limit|max)", re.I)
_CUT = re.compile(r"stream (?:closed|disconnected|ended)|finish.?reason", re.I)


@dataclass
class CliError(Exception):
    """Raised by decoders, with whatever the CLI let them know."""

    said: str
    status: int | None = None
    """The provider's HTTP status."""
    exit_status: int | None = None
    clues: str = ""
    """Error codes and the like, which help to classify it and are not shown."""
    resets_at: float | None = None
    kind: FailureKind | None = None
    """Set where the decoder knows it for certain."""
    otherwise: FailureKind = "transient"
    """Its kind if nothing that was said tells more."""

    def as_error(self, adapter: Adapter) -> NodeError:
        wait = max(self.resets_at - time.time(), 0.0) if self.resets_at else seconds_until_reset(self.said)
        text, by_exit = f"{self.said} {self.clues}", adapter.exits.get(self.exit_status or 0)
        if kind := self.kind or (by_exit if by_exit == "violation" else None):
            return NodeError(self._with_cure(""), kind, retry_after=wait if kind == "limit" else None)
        if self.exit_status in CANNOT_RUN:
            return NodeError(self._with_cure(adapter.install), "gone")
        named = _STATUS.search(self.said)
        cause = classify(text, self.status or (int(named[1]) if named else 0), wait)
        if cause is Cause.UNREACHABLE and self.otherwise == "cut_off":
            cause = None  # the connection broke in mid-reply, so the call was paid for
        if cause:
            return node_error(cause, self._with_cure(self._cure(cause, adapter)), wait)
        if _FLAGS_CHANGED.search(text):
            cure = "check this node's args, and run `swarm-tui doctor` to see if flags have changed"
            return NodeError(self._with_cure(cure), "permanent")
        if (stopped := bool(_STOPPED.search(text))) or _CUT.search(text):
            return NodeError(self._with_cure(""), "cut_off", final=stopped)
        kind = by_exit or self.otherwise
        return NodeError(
            self._with_cure(""), kind, retry_after=wait if kind in ("limit", "transient") else None
        )

    def _cure(self, cause: Cause, adapter: Adapter) -> str:
        if cause is Cause.BAD_KEY:
            missing = _MISSING_KEY.search(self.said)
            return (
                f'export {missing[1]}, and give the node api_key_env = "{missing[1]}"'
                if missing
                else adapter.sign_in
            )
        return "" if cause is Cause.USED_UP else CURES.get(cause, "")

    def _with_cure(self, cure: str) -> str:
        said = self.said.strip()
        if cure and self.exit_status:  # a process's error ends with the tail of its stderr
            return f"{cure}; it {said}"
        return f"{said.rstrip('.')}; {cure}" if cure else said
