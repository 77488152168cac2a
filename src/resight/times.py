"""Reading the times and ages that users type, and showing them."""

import re
from datetime import date, datetime, timedelta

from resight.errors import UsageError

_YEARS = range(1900, 3000)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def parse_time(time: str | date) -> datetime:
    """Read an ISO 8601 time. One without a zone is local time, and a date is its midnight."""
    try:
        moment = time if isinstance(time, datetime) else datetime.fromisoformat(_iso(str(time)))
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


def _iso(text: str) -> str:
    """Put back what a spreadsheet drops from a time whose year is first, as in 2027/4/3 8:05."""
    loose = r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T]+(\d\d?)(?=:))?"

    def padded(found: re.Match[str]) -> str:
        year, month, day, hour = found.groups()
        return f"{year}-{month:0>2}-{day:0>2}" + (f"T{hour:0>2}" if hour else "")

    return re.sub(loose, padded, " ".join(text.split()))


def parse_age(age: str | timedelta) -> timedelta:
    """Read a length of time such as ``90m``, ``12h``, ``30d`` or ``2 weeks``."""
    length = age if isinstance(age, timedelta) else _length(str(age))
    if length is None:
        raise UsageError(
            f"cannot read the age {age!r}: give a number and s, m (minutes), h, d or w, as in 30d"
        )
    if length < timedelta(0):
        raise UsageError(f"an age cannot be negative, as {age} is")
    return length


def parse_shift(shift: str | timedelta) -> timedelta:
    """Read a length of time with a sign, such as ``-7m``, ``+1h30m`` or ``-0:07:12``."""
    length = shift if isinstance(shift, timedelta) else _length(str(shift))
    if length is None or abs(length) > timedelta(days=366 * 200):
        raise UsageError(
            f"cannot read the shift {shift!r}: write it like -7m for a clock that is 7 minutes "
            "fast, or +1h30m, or -0:07:12"
        )
    return length


def elapsed(seconds: float) -> str:
    """Show a place in a video as a player does."""
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _length(text: str) -> timedelta | None:
    sign, rest = (
        (-1, text.strip()[1:])
        if text.strip()[:1] in ("-", "\N{MINUS SIGN}")
        else (1, text.strip().removeprefix("+"))
    )
    rest = re.sub(r"^(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$", r"\1h\2m\3s", rest)
    part = r"(\d{1,7}(?:\.\d+)?)\s*([a-z]+)\s*"
    if not re.fullmatch(f"(?:{part}){{1,5}}", rest):
        return None
    total = timedelta()
    for number, word in re.findall(part, rest):
        if not (unit := _UNITS.get(word[0], "")).startswith(word):
            return None
        total += timedelta(**{unit: float(number)})
    return sign * total
