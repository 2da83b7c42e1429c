"""Reads the times of day in a folded text, however they are written."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class TimeOfDay(NamedTuple):
    """A time on the 24-hour clock. With no second, it stands for the whole minute."""

    hour: int
    minute: int
    second: int | None


_TIME = re.compile(
    # "Afternoon" or "evening" in Japanese, Chinese or Korean.
    r"(?:(?P<late>午後|下午|晚上|오후) ?)?"
    r"(?<![\d:])(?<!\d[.,])(?P<h>[0-2]?\d)"
    # A full stop parts hours from minutes only before a word that shows a time: "2.30 pm".
    r"(?:(?::| ?[h時时点시] ?|\.(?=\d\d ?(?:[ap]\.?m\b|uhr|uur)))"
    r"(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d))?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?|(?P<word> ?(?:uhr|uur|o'clock|h\b|[時시])))?(?!\d|[.:]\d)"
)
_ZONE = re.compile(r"(?<=:\d\d:\d\d)(?:z|[+-]\d\d:\d\d)$")
_LONGEST_TIME = 15
"""In characters. A longer text is not searched for being one time."""


def times(text: str) -> Iterator[tuple[int, int, list[TimeOfDay]]]:
    """Yield the start and end of each time in a folded text, and it with and without seconds."""
    for found in _TIME.finditer(text):
        is_a_bare_number = not (found["m"] or found["half"] or found["word"])
        if is_a_bare_number:
            continue
        hour, minute, second = _hour(found), int(found["m"] or 0), int(found["s"] or 0)
        yield *found.span(), [TimeOfDay(hour, minute, second), TimeOfDay(hour, minute, None)]


def time_in(text: str) -> TimeOfDay | None:
    """Return the time that a folded text is, if it is nothing else but for its zone."""
    text = _ZONE.sub("", text)
    if len(text) > _LONGEST_TIME:
        return None
    for start, end, (with_seconds, without_seconds) in times(text):
        if (start, end) == (0, len(text)):
            return with_seconds if text.count(":") == 2 else without_seconds
    return None


def _hour(found: re.Match[str]) -> int:
    hour = int(found["h"])
    if hour > 12 or not (found["half"] or found["late"]):
        return hour
    return hour % 12 if found["half"] == "a" else hour % 12 + 12
