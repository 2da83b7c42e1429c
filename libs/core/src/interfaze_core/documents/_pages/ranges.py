"""Pages as people write them: `1-10,15`."""

import re
import sys
from collections.abc import Iterable

from ..._errors import InvalidInputError

NO_END = sys.maxsize
"""The `stop` of a range like `20-`."""
_RANGE = re.compile(r"\s*(\d{1,9})\s*(-\s*(\d{1,9})?\s*)?")


def page_ranges(text: str) -> list[range]:
    """Return the page numbers that a text names, as a loader reads its `pages`.

    Args:
        text: Such as `1-10,15`. A range with no end, like `20-`, has all later numbers.
    """
    ranges = [_range(item) for item in text.split(",")]
    if not all(one and one.start >= 1 for one in ranges):
        raise InvalidInputError(f'pages must be like "1-10,15", counted from 1, not {text!r}.')
    return ranges


def _range(item: str) -> range:
    """Return the range that an item names, which is empty if the item is not valid."""
    found = _RANGE.fullmatch(item)
    if not found:
        return range(0)
    first, dash, last = found.groups()
    if dash and not last:
        return range(int(first), NO_END)
    return range(int(first), int(last or first) + 1)


def chosen_pages(text: str | None, total: int) -> list[int]:
    """Return, in order, the pages of a file that a text names. With no text, that is all."""
    ranges = page_ranges(text or "1-")
    return sorted({page for one in ranges for page in range(one.start, min(one.stop, total + 1))})


def some_pages(text: str | None, total: int) -> list[int]:
    """Return the chosen pages, of which there must be one at least."""
    if pages := chosen_pages(text, total):
        return pages
    raise InvalidInputError(f"Its last page is {total}, so pages={text!r} names none of them.")


def runs_of(pages: Iterable[int]) -> list[range]:
    """Return pages, which are in order, as unbroken runs."""
    runs: list[range] = []
    for page in pages:
        start = runs.pop().start if runs and runs[-1].stop == page else page
        runs.append(range(start, page + 1))
    return runs


def as_text(pages: Iterable[int]) -> str:
    """Return pages in the form that `page_ranges` reads. Cache keys hold it."""
    return ", ".join(map(_run_as_text, runs_of(pages)))


def _run_as_text(run: range) -> str:
    return f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0])
