"""A draft: the values that one set of answers comes to, and what validation says of them."""

import json
from dataclasses import dataclass, field
from typing import Any

from ...._errors import StructuredOutputError
from ..merging.readings import Node, values_in
from ..schema import Schema
from ..schema.paths import Steps, value_at
from ..schema.problems import Problem
from ..windows.window import Window
from .doubts import Doubt

# Enough for the model to recognise the row.
_LONGEST_QUOTED_ROW = 300


@dataclass(slots=True)
class Draft:
    """The merged answers. `validate` sets either `data`, or `error` and `problems`."""

    reading: Node
    values: Any
    doubts: list[Doubt]
    data: Any = None
    error: StructuredOutputError | None = None
    problems: list[Problem] = field(default_factory=list)

    def validate(self, schema: Schema) -> None:
        """Validate the values against the user's own schema."""
        try:
            self.data = schema.validate(self.values)
        except StructuredOutputError as error:
            self.error = error
            self.problems = schema.problems(self.values, error.__cause__)

    def errors_by_window(self, windows: list[Window]) -> dict[Window, list[str]]:
        """Return what to tell each window. A problem that none of them gave goes to them all."""
        by_start = {window.start: window for window in windows}
        errors: dict[Window, list[str]] = {}
        for problem in self.problems:
            at_fault = [by_start[n] for n in self._windows_behind(problem) if n in by_start]
            error = self._describe(problem)
            for window in at_fault or windows:
                errors.setdefault(window, []).append(error)
        return errors

    def _windows_behind(self, problem: Problem) -> set[int | None]:
        """Return the first line of each window that gave a problem's field, or else its row."""
        starts = self._windows_at(problem.steps)
        row_steps = _steps_to_row(problem)
        if not starts and row_steps:
            return self._windows_at(row_steps)
        return starts

    def _windows_at(self, steps: Steps) -> set[int | None]:
        return {value.window for value in values_in(value_at(self.reading, steps))}

    def _describe(self, problem: Problem) -> str:
        row_steps = _steps_to_row(problem)
        if not row_steps:
            return str(problem)
        # An index into the whole list means nothing to one window.
        row = json.dumps(value_at(self.values, row_steps), ensure_ascii=False)
        return f"{problem} The row was {row[:_LONGEST_QUOTED_ROW]}."


def _steps_to_row(problem: Problem) -> Steps:
    """Return the steps to the innermost row that a problem is in. There are none outside lists."""
    indexes = [at for at, step in enumerate(problem.steps) if isinstance(step, int)]
    return problem.steps[: indexes[-1] + 1] if indexes else ()
