"""A server's error, sorted by whether a retry can help, and given its cure."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from swarm_tui.domain.node import FailureKind, NodeError

_LONGEST_MESSAGE = 400
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "invalid_api_key": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "model_not_found": 404,
    "rate_limit_error": 429,
}
_WORTH_A_RETRY = {408, 409, 425, 429}
_USED_UP = (
    r"insufficient.(?:quota|credit|balance|funds)|credit balance|billing.(?:error|hard.limit)|usage.limit"
    r"|spend(?:ing)?.limit|key limit exceeded|per.?day|daily (?:limit|quota)"
)
_TOO_LONG = r"context.(?:length|size|window)|prompt is too long|request_too_large|input token count"
_BAD_KEY = r"api.key.(?:not.valid|invalid|expired)|(?:invalid|valid|incorrect).api.key"
_NO_SUCH_MODEL = r"model.not.found|(?:invalid|unknown|not a valid) model|model\b.{0,80}\bdoes not exist"


@dataclass
class Complaint(Exception):
    """An error status, or an error inside a 200."""

    status: int
    message: str
    raw: str
    """The whole error, since its codes and details say more than its message."""
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_response(cls, status: int, body: str, headers: Mapping[str, str]) -> "Complaint":
        try:
            message = _message_in(json.loads(body))
        except (ValueError, RecursionError):
            message = re.sub(r"<[^<>]*>", " ", body)  # a gateway's HTML page
        return cls(status, message, body, headers)

    @classmethod
    def from_event(cls, error: Any) -> "Complaint":
        fields = error if isinstance(error, dict) else {}
        code, kind = str(fields.get("code")), str(fields.get("type"))
        status = _STATUS_OF_TYPE.get(code) or _STATUS_OF_TYPE.get(kind, 500)
        if re.fullmatch(r"[45]\d\d", code):
            status = int(code)
        return cls(status, _message_in(error), json.dumps(error))

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.raw, re.IGNORECASE))

    @property
    def is_about_the_request(self) -> bool:
        """Whether the same prompt might pass with fewer parameters."""
        other_causes = (_USED_UP, _TOO_LONG, _BAD_KEY, _NO_SUCH_MODEL)
        return self.status in (400, 422, 501) and not any(map(self.mentions, other_causes))

    def as_error(self, key_env: str | None, key: str | None) -> NodeError:
        kind, cure = self._kind_and_cure(key_env)
        # Masking comes later, and would not know a key that had been cut in half here.
        said = " ".join((self.message.replace(key, "[key]") if key else self.message).split())
        said = said[:_LONGEST_MESSAGE].rstrip(".")
        text = f"HTTP {self.status}" + (f": {said}" if said else "") + (f"; {cure}" if cure else "")
        return NodeError(text, kind, retry_after=None if kind == "permanent" else self._wait())

    def _kind_and_cure(self, key_env: str | None) -> tuple[FailureKind, str]:
        if self.status == 402 or (self.status < 500 and self.mentions(_USED_UP)):
            return "limit", "add credit, or wait for the limit to reset"
        if self.status in _WORTH_A_RETRY:
            return "transient", ""
        if self.status == 413 or self.mentions(_TOO_LONG):
            return "permanent", "give less context, or seat a model with a larger window"
        if self.status >= 500 and self.status != 501:
            return "transient", ""
        if self.status in (401, 403) or self.mentions(_BAD_KEY):
            unset = "set api_key_env to the variable that holds this server's key"
            return "permanent", f"check the key in {key_env}, and what it may use" if key_env else unset
        if self.status == 404 or self.mentions(_NO_SUCH_MODEL):
            return "permanent", "check this node's model, and its url, which usually ends in /v1"
        if self.status < 400:
            return (
                "permanent",
                f"it points to {self.headers.get('location', 'another address')}; mend the url",
            )
        return "permanent", "check this node's settings in the config"

    def _wait(self) -> float | None:
        """Seconds until the time that a header or the body names."""
        now = time.time()
        with suppress(ValueError):
            return _sane(float(self.headers.get("retry-after-ms", "")) / 1000)
        if after := self.headers.get("retry-after"):
            from email.utils import parsedate_to_datetime

            with suppress(ValueError):
                return _sane(float(after))
            with suppress(ValueError, OverflowError):
                return _sane(parsedate_to_datetime(after).timestamp() - now)
        if found := re.search(r'"retryDelay": *"(\d+(?:\.\d+)?)s"', self.raw):  # Gemini
            return _sane(float(found[1]))
        reset = f'"x-ratelimit-reset":"{self.headers.get("x-ratelimit-reset")}" {self.raw}'
        if found := re.search(r'"x-ratelimit-reset": *"(\d{13})"', reset, re.IGNORECASE):  # OpenRouter
            return _sane(int(found[1]) / 1000 - now)
        if found := re.search(r"regain access on (\S+ at \d\d:\d\d) UTC", self.raw):  # Anthropic
            with suppress(ValueError):
                moment = datetime.strptime(found[1], "%Y-%m-%d at %H:%M").replace(tzinfo=UTC)
                return _sane(moment.timestamp() - now)
        return None


def _sane(seconds: float) -> float | None:
    return max(seconds, 0.0) if math.isfinite(seconds) else None


def _message_in(error: Any) -> str:
    if isinstance(error, list) and error:  # Gemini wraps its error in a list
        return _message_in(error[0])
    if isinstance(error, dict):
        for key in ("error", "message", "detail", "msg"):
            if error.get(key):
                return _message_in(error[key])
    return error if isinstance(error, str) else json.dumps(error)
