"""A workbook's values as text. A number takes its format's zeros and signs, but is not rounded."""

from datetime import date, datetime, time, timedelta

from .number_formats import format_number

# The number format whose four sections are all empty, with which people hide a cell.
_SHOWS_NOTHING = ";;;"
# Rounding a later time up would overflow.
_LAST_MOMENT = datetime.max.replace(microsecond=0)


def cell_text(value: object, number_format: str | None) -> str:
    """Return a cell's value. Dates and times are in ISO form."""
    if value is None or number_format == _SHOWS_NOTHING:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return format_number(value, number_format or "")
    if isinstance(value, datetime):
        return _format_datetime(value)
    if isinstance(value, timedelta):
        return _format_duration(value)
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value)


def _format_datetime(value: datetime) -> str:
    # A time is kept as a fraction of a day, and may lie just short of its second.
    rounded = (min(value, _LAST_MOMENT) + timedelta(seconds=0.5)).replace(microsecond=0)
    is_midnight = rounded.time() == time()
    return str(rounded.date() if is_midnight else rounded)


def _format_duration(value: timedelta) -> str:
    sign = "-" if value.days < 0 else ""
    minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{sign}{hours}:{minutes:02}:{seconds:02}"
