"""Makes one work of several, so that their parts are sent side by side."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from .._stages import Part, T, Work
from .runner import Feedback, Finished, advance, feedback_on


def together(works: Sequence[Work[T]]) -> Work[list[T]]:
    """Return what each work returns. Each hears only of its own parts, and its own failures."""
    finished: dict[int, T] = {}
    feedback: dict[int, Feedback] = dict.fromkeys(range(len(works)))
    while feedback:
        asked = {}
        for index, outcome in feedback.items():
            if isinstance(step := advance(works[index], outcome), Finished):
                finished[index] = step.value
            else:
                asked[index] = step
        parts = _Round(asked)
        feedback = parts.share_out((yield parts)) if asked else {}
    return [finished[index] for index in range(len(works))]


class _Round:
    """The parts that several works ask for at one time."""

    keeps_failures = True

    def __init__(self, asked: dict[int, Iterable[Part]]) -> None:
        self._asked = asked
        self._counts = dict.fromkeys(asked, 0)
        self._not_made: dict[int, Exception] = {}

    def __iter__(self) -> Iterator[Part]:
        for index, parts in self._asked.items():
            try:
                for part in parts:
                    self._counts[index] += 1
                    yield part
            except Exception as error:
                self._not_made[index] = error

    def share_out(self, outcomes: list[Any]) -> dict[int, Feedback]:
        """Return what each work is to be told."""
        rest = iter(outcomes)
        shares = {
            index: feedback_on(parts, list(islice(rest, self._counts[index])))
            for index, parts in self._asked.items()
        }
        return shares | self._not_made
