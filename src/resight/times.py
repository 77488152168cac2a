"""Reading the times and ages that users type."""

import re
from datetime import date, datetime, timedelta

from resight.errors import UsageError

_YEARS = range(1900, 3000)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def parse_time(time: str | date) -> datetime:
    """Read an ISO 8601 time. One without a zone is local time, and a date is its midnight."""
    try:
        moment = time if isinstance(time, datetime) else datetime.fromisoformat(str(time).strip())
        if moment.year not in _YEARS:
            raise UsageError(f"the time {time} is outside the years {_YEARS[0]} to {_YEARS[-1]}")
        return moment.astimezone()
    except UsageError:
        raise
    except (ValueError, OverflowError, OSError):
        raise UsageError(
            f"cannot read the time {time!r}: use ISO order, year first, as in 2027-04-03 or "
            "2027-04-03T14:30"
        ) from None


def parse_age(age: str | timedelta) -> timedelta:
    """Read a length of time such as ``90m``, ``12h``, ``30d`` or ``2 weeks``."""
    if isinstance(age, timedelta):
        if age < timedelta(0):
            raise UsageError(f"an age cannot be negative, as {age} is")
        return age
    if found := re.fullmatch(r"(\d{1,7}(?:\.\d+)?)\s*([a-z]+)", str(age).strip()):
        number, word = found.groups()
        unit = _UNITS.get(word[0])
        if unit and unit.startswith(word):
            return timedelta(**{unit: float(number)})
    raise UsageError(
        f"cannot read the age {age!r}: give a number and s, m (minutes), h, d or w, as in 30d"
    )
