"""How long a provider asks us to wait, read from its words or its headers."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from email.utils import parsedate_to_datetime

_LEAD = r"(?:resets?|try again|retry)"
_SPAN = r"(\d{1,9}(?:\.\d+)?) ?(ms|d|h|m|s)[a-z]*"
_UNIT_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_RESET_HEADER = re.compile(r".*ratelimit.*reset.*")
_EPOCH_SECONDS, _EPOCH_MILLISECONDS = 1e9, 1e12
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = (
    rf"{_LEAD} (?:at |on )?"
    rf"(?:(?P<month>{'|'.join(_MONTHS)})[a-z]* (?P<day>\d\d?)[a-z]*,? (?:\d{{4}},? )?(?:at )?)?"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>[ap])m(?: \((?P<zone>[\w/+-]+)\))?"
)


def seconds_until_reset(said: str, now: datetime | None = None) -> float | None:
    said, now = said.replace("\u202f", " "), now or datetime.now().astimezone()
    if spans := re.search(
        rf"(?:{_LEAD} (?:in|after) |\bwait (?:for )?|retryDelay\W+)((?:{_SPAN}(?:,? and |,? )?)+)",
        said,
        re.IGNORECASE,
    ):
        return _span(spans[1])
    if found := re.search(r"regain access on (\S+ at \d\d:\d\d) UTC", said):  # Anthropic
        with suppress(ValueError):
            moment = datetime.strptime(found[1], "%Y-%m-%d at %H:%M").replace(tzinfo=UTC)
            return max((moment - now).total_seconds(), 0.0)
    if clock := re.search(_CLOCK, said, re.IGNORECASE):
        with suppress(ValueError):
            return max(
                _moment(clock, now.astimezone(_zone(clock["zone"]) or now.tzinfo)) - now.timestamp(), 0.0
            )
    return None


def seconds_in_headers(headers: Mapping[str, str]) -> float | None:
    """Retry-After, or else the last reset among the limits that have run out. Names are in lower case."""
    if (milliseconds := _seconds_until(headers.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    if (seconds := _seconds_until(headers.get("retry-after", ""))) is not None:
        return seconds
    resets = [
        _seconds_until(value)
        for name, value in headers.items()
        if _RESET_HEADER.fullmatch(name) and headers.get(name.replace("reset", "remaining"), "0") == "0"
    ]
    return max(filter(None, resets), default=None)


def _seconds_until(value: str) -> float | None:
    """From a number of seconds, a Unix time, a span such as 6m0s, or a date."""
    with suppress(ValueError):
        number = float(value)
        if number > _EPOCH_SECONDS:
            number = number / (1000 if number > _EPOCH_MILLISECONDS else 1) - time.time()
        return max(number, 0.0) if math.isfinite(number) else None
    if re.fullmatch(r"(?:[\d.]+(?:ms|[dhms]))+", value):
        return _span(value)
    for read in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return max(read(value).timestamp() - time.time(), 0.0)
    return None


def _span(text: str) -> float:
    return sum(float(size) * _UNIT_SECONDS[unit] for size, unit in re.findall(_SPAN, text.lower()))


def _moment(clock: re.Match[str], now: datetime) -> float:
    hour = int(clock["hour"]) % 12 + (12 if clock["half"].lower() == "p" else 0)
    moment = now.replace(hour=hour, minute=int(clock["minute"] or 0), second=0, microsecond=0)
    if clock["month"]:
        month = _MONTHS.index(clock["month"].lower()) + 1
        moment = moment.replace(year=now.year + (month < now.month), month=month, day=int(clock["day"]))
    elif moment < now - timedelta(minutes=1):
        moment += timedelta(days=1)
    return moment.timestamp()


def _zone(name: str | None) -> tzinfo | None:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):
        return None
