"""Applies a person's corrections: edits the values, validates, and carries the evidence over.

All JSON here has field names as its keys, as the paths in the evidence do. Only validation, and
`Extraction.values`, have the schema's aliases.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ...._errors import InvalidInputError, SourceError, StructuredOutputError
from ....results import Evidence
from ....results._grounding.leaves import leaves_of
from ..findings import Findings
from ..schema import Schema
from ..schema.aliases import Aliases
from ..schema.paths import Steps, column_of, is_within, path_of
from ..schema.problems import Problem, describe_problems
from ..schema.values import as_json
from .edits import Edit, apply_edits, parse_edits, unknown_field_error
from .row_tracking import RowTracker, is_same_but_for_types
from .unknown_keys import columns_in, unknown_keys, without_keys


class _Version(NamedTuple):
    """The data, before or after."""

    values: Any
    data: Any
    problems: list[Problem]
    shown: Any
    """What the paths refer to: the data as JSON, or the values if they do not validate."""


def apply_corrections(
    found: Findings, schema: Schema, changes: object
) -> tuple[Findings, dict[str, str]]:
    """Return the new findings, and the new path of each field that keeps its evidence."""
    return _Correction(found, schema, changes).result()


class _Correction:
    def __init__(self, found: Findings, schema: Schema, changes: object) -> None:
        self._found, self._schema, self._aliases = found, schema, Aliases.of(schema)
        self._before = self._present_version()
        self._edits = parse_edits(changes, self._before.shown, self._aliases)
        self._given = {edit.steps for edit in self._edits}
        self._removed = {edit.steps for edit in self._edits if edit.is_removal}
        self._after = self._edited_version()
        self._rows = RowTracker(self._before.shown, self._after.shown, self._removed)

    def result(self) -> tuple[Findings, dict[str, str]]:
        self._refuse_unknown_keys()
        self._refuse_wrong_values()
        corrections = [*self._found.corrections, *map(_entry, self._edits)]
        evidence, kept = self._evidence()
        found = self._found._replace(
            data=self._after.data,
            values=self._aliases.with_keys(self._after.values),
            evidence=evidence,
            doubts=self._doubts(evidence),
            error=self._error(),
            corrections=corrections,
        )
        return found, kept

    def _present_version(self) -> _Version:
        found = self._found
        values = self._aliases.with_names(found.values)
        if found.data is None:
            empty: Any = [] if "array" in self._schema.shape.types else {}
            version = self._validated(empty if values is None else values)
            return version._replace(data=None, shown=version.values)
        shown = self._as_shown(found.data)
        # A validator may have sorted or dropped rows, and then an index into the values is wrong.
        is_rearranged = values is not None and not is_same_but_for_types(values, shown)
        if values is None or (is_rearranged and self._gives_the_data(shown)):
            values = shown
        return _Version(values, found.data, [], shown)

    def _gives_the_data(self, values: Any) -> bool:
        """Whether JSON validates to the same data. A masked secret or formatted amount may not."""
        return bool(self._validated(values).data == self._found.data)

    def _edited_version(self) -> _Version:
        before = self._before
        if before.data is not None and all(edit.is_confirmation for edit in self._edits):
            return before
        return self._validated(apply_edits(before.values, before.shown, self._edits))

    def _validated(self, values: Any) -> _Version:
        keyed = self._aliases.with_keys(values)
        try:
            data = self._schema.validate(keyed)
        except StructuredOutputError as error:
            problems = [
                problem._replace(steps=self._aliases.parse_path(problem.path, values))
                for problem in self._schema.problems(keyed, error.__cause__)
            ]
            return _Version(values, None, problems, values)
        return _Version(values, data, [], self._as_shown(data))

    def _as_shown(self, data: Any) -> Any:
        if isinstance(self._schema.given, Mapping):  # A JSON Schema's data has no sets.
            return as_json(data)
        return _with_sets_sorted(as_json(data), self._aliases)

    def _refuse_unknown_keys(self) -> None:
        """Raise for a misspelt key in a row that was given, which validation would pass over."""
        unknown = unknown_keys(self._edits, self._aliases)
        if not unknown:
            return
        # What was extracted can be given back, with any key that it has.
        present = columns_in(self._before.shown) | columns_in(self._before.values)
        for column, keys in unknown.items():
            if column not in present and not self._is_known_to_the_class(column, keys):
                raise unknown_field_error(keys[0], self._aliases)

    def _is_known_to_the_class(self, column: str, keys: list[Steps]) -> bool:
        """A class's JSON Schema lacks its computed fields, and the keys that a validator reads."""
        if isinstance(self._schema.given, Mapping):
            return False
        before, after = self._before, self._after
        if after.data is not None and column in columns_in(after.shown):
            return True
        edits = without_keys(self._edits, keys)
        without = self._validated(apply_edits(before.values, before.shown, edits))
        return (without.data, without.problems) != (after.data, after.problems)

    def _refuse_wrong_values(self) -> None:
        """Raise for any problem. If the values did not fit before, only for the given fields."""
        problems = self._after.problems
        if self._before.data is None:
            given = {self._place_after(edit) for edit in self._edits if not edit.is_removal}
            problems = [problem for problem in problems if is_within(problem.steps, given)]
        if problems:
            raise InvalidInputError(
                f"The correction does not fit the schema. {describe_problems(problems)}"
            )

    def _place_after(self, edit: Edit) -> Steps:
        """Return where an edit's value stands in the values, once the removed rows are gone."""
        steps = list(edit.steps)
        for depth, step in enumerate(edit.steps):
            if isinstance(step, int):
                gone = (int(row[-1]) for row in self._removed if row[:-1] == edit.steps[:depth])
                steps[depth] = step - sum(index < step for index in gone)
        return tuple(steps)

    def _evidence(self) -> tuple[dict[str, Evidence], dict[str, str]]:
        """Return the new evidence, and the new path of each field that keeps its old evidence."""
        values = self._leaves()
        # A value that the person changed is `unchecked`: it was not read from the document.
        evidence = {path: Evidence(value, "unchecked") for path, value in values.items()}
        kept = {}
        for path, item in self._found.evidence.items():
            steps = self._steps(path)
            moved = self._rows.follow(steps)
            if moved is None:
                continue
            now = path_of(moved)
            if now not in values:
                continue
            is_same = item.value == values[now] or as_json(item.value) == as_json(values[now])
            is_only_typed = self._before.data is None and not is_within(steps, self._given)
            if is_same or is_only_typed:
                evidence[now], kept[path] = replace(item, value=values[now]), now
        return evidence, kept

    def _leaves(self) -> dict[str, Any]:
        with suppress(InvalidInputError):  # There is no data, or it is of Pydantic 1.
            return {leaf.path: leaf.value for leaf in leaves_of(self._after.data)}
        return {leaf.path: leaf.value for leaf in leaves_of(self._after.shown)}

    def _doubts(self, evidence: dict[str, Evidence]) -> dict[str, str]:
        doubts: dict[str, str] = {}
        for problem in self._after.problems:
            doubts[problem.path] = f"{doubts.get(problem.path, '')} {problem.message}".lstrip()
        open_columns = self._open_columns(evidence)
        for path, reason in self._found.doubts.items():
            reason = self._without_old_problems(path, reason)
            now = self._place_of_doubt(path, open_columns)
            if reason and now is not None:
                doubts[now] = f"{doubts.get(now, '')} {reason}".lstrip()
        return doubts

    def _place_of_doubt(self, path: str, open_columns: set[str]) -> str | None:
        """Return the path that a doubt has now, or `None` if it is settled."""
        if "[]" in path and path not in self._found.evidence:
            column = column_of(path_of(self._steps(path.replace("[]", "[0]"))))
            return column if column in open_columns else None
        steps = self._steps(path)
        moved = None if is_within(steps, self._given) else self._rows.follow(steps)
        return None if moved is None else path_of(moved)

    def _open_columns(self, evidence: dict[str, Evidence]) -> set[str]:
        """Return the columns with a value that is neither verified nor confirmed by the person."""
        shown, aliases = self._after.shown, self._aliases
        confirmed = [
            entry["path"] for entry in self._found.corrections if entry["old"] == entry["new"]
        ]
        moved = map(self._rows.follow, {*self._given, *map(self._steps, confirmed)})
        settled = {steps for steps in moved if steps is not None}
        return {
            column_of(path)
            for path, item in evidence.items()
            if not (item.verified or item.status == "unchecked")
            and not is_within(aliases.parse_path(path, shown), settled)
        }

    def _without_old_problems(self, path: str, reason: str) -> str:
        steps = self._steps(path)
        for problem in self._before.problems:
            if problem.steps == steps:
                reason = reason.replace(problem.message, "", 1).strip()
        return reason

    def _error(self) -> SourceError | None:
        if not self._after.problems:
            return None
        source = self._found.source
        problems = describe_problems(self._after.problems)
        return SourceError(f"The values of {source} do not fit yet: {problems}", source=source)

    def _steps(self, path: str) -> Steps:
        return self._aliases.parse_path(path, self._before.shown)


def _entry(edit: Edit) -> dict[str, Any]:
    return {"path": path_of(edit.steps), "old": edit.old, "new": edit.new}


def _with_sets_sorted(value: Any, aliases: Aliases) -> Any:
    """Give the members of a set the indexes that they have in the evidence."""
    if isinstance(value, dict):
        return {name: _with_sets_sorted(item, aliases.below(name)) for name, item in value.items()}
    if not isinstance(value, list):
        return value
    items = [_with_sets_sorted(item, aliases.below(0)) for item in value]
    is_set = aliases.shape.keyword("uniqueItems") and not aliases.shape.item.names
    return sorted(items, key=str) if is_set else items
