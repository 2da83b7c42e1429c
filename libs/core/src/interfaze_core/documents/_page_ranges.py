"""Pages as people write them: `1-10,15`."""

import re
import sys

from .._errors import InvalidInputError

_RANGE = re.compile(r"\s*(\d{1,9})\s*(-\s*(\d{1,9})?\s*)?")


def page_ranges(text: str) -> list[range]:
    """Return the ranges in a text. One with no end, like `20-`, runs to the last page."""
    ranges = []
    for item in text.split(","):
        if found := _RANGE.fullmatch(item):
            last = int(found[3]) + 1 if found[3] else sys.maxsize if found[2] else int(found[1]) + 1
            ranges.append(range(int(found[1]), last))
        if not found or not ranges[-1] or ranges[-1].start < 1:
            raise InvalidInputError(f'pages must be like "1-10,15", counted from 1, not {text!r}.')
    return ranges
