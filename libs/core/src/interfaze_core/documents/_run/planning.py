"""Counts what a run would pay for, by doing its work up to each request."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..._cost import Usage
from ..._errors import SourceError
from .._stages import Answer, Part, Work
from .runner import Feedback, Finished, advance, feedback_on
from .store import SourceState, Store


class Outcome(Protocol):
    """What the work on a source returns, be it passages or an extraction."""

    source: str
    warnings: list[str]
    skipped: dict[str, str]
    error: SourceError | None
    usage: Usage


class NotSentError(Exception):
    """Thrown into a work in place of answers, in a plan. It may go on to its source's next file."""


@dataclass
class Plan:
    """What a run would pay for."""

    files: int = 0
    """How many sources need a request."""
    pages: int = 0
    """The pages that would be sent."""
    seconds: float = 0
    """The length of the sound that would be sent."""
    requests: int = 0
    """Without retries, and those that depend on an answer."""
    cached: int = 0
    """How many sources are wholly in the cache, or equal to an earlier one."""
    local: int = 0
    """How many sources are read here, with no request."""
    skipped: dict[str, str] = field(default_factory=dict)
    """What would be left out, each with the reason."""
    unknown: dict[str, str] = field(default_factory=dict)
    """The sources whose pages or seconds could not be counted, each with the reason."""


class Planner:
    """Adds one source after another to a `plan`."""

    def __init__(self, store: Store) -> None:
        self.plan = Plan()
        self._store = store
        self._counted: set[str] = set()

    def add(self, name: str, work: Work[Any]) -> None:
        """Count the work on a source."""
        requests_before, has_parts = self.plan.requests, False
        answers: Feedback = None
        while not isinstance(step := advance(work, answers), Finished):
            has_parts = True
            try:
                answers = self._answers(name, step)
            except Exception as error:
                answers = error
        outcome: Outcome = step.value
        self.plan.skipped |= outcome.skipped
        failed = outcome.error and not isinstance(outcome.error.__cause__, NotSentError)
        if failed:
            self.plan.unknown[name] = str(outcome.error)
        if self.plan.requests > requests_before:
            self.plan.files += 1
        elif not failed and name not in outcome.skipped:
            self.plan.cached += has_parts
            self.plan.local += not has_parts

    def _answers(self, name: str, parts: Iterable[Part]) -> Feedback:
        answers: list[Answer | Exception] = []
        for part in parts:
            if (found := self._store.find(part, SourceState())) or part.request is None:
                answers.append(found or Answer(part.place, []))
            else:
                answers.append(NotSentError())
                self._count(name, part)
        return feedback_on(parts, answers)

    def _count(self, name: str, part: Part) -> None:
        if part.key in self._counted:
            return
        self._counted.add(part.key)
        self.plan.requests += 1
        self.plan.pages += len(part.place.pages)
        self.plan.seconds += part.place.seconds or 0
        if not part.place.pages and part.place.seconds is None:
            self.plan.unknown[name] = "Its length is not known until the service has read it."
