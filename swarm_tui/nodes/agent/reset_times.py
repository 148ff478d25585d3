"""When a limit resets, read from the words in which CLIs say so."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo

_LEAD = r"(?:resets?|try again|retry)"
_SPAN = r"(\d{1,9}(?:\.\d+)?) ?(ms|d|h|m|s)[a-z]*"
_UNIT_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = (
    rf"{_LEAD} (?:at |on )?"
    rf"(?:(?P<month>{'|'.join(_MONTHS)})[a-z]* (?P<day>\d\d?)[a-z]*,? (?:\d{{4}},? )?(?:at )?)?"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>[ap])m(?: \((?P<zone>[\w/+-]+)\))?"
)


def seconds_until_reset(said: str, now: datetime | None = None) -> float | None:
    said, now = said.replace("\u202f", " "), now or datetime.now().astimezone()
    if spans := re.search(rf"{_LEAD} (?:in|after) ((?:{_SPAN}(?:,? and |,? )?)+)", said, re.IGNORECASE):
        return sum(float(size) * _UNIT_SECONDS[unit] for size, unit in re.findall(_SPAN, spans[1].lower()))
    if clock := re.search(_CLOCK, said, re.IGNORECASE):
        with suppress(ValueError):
            return max(
                _moment(clock, now.astimezone(_zone(clock["zone"]) or now.tzinfo)) - now.timestamp(), 0.0
            )
    return None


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
