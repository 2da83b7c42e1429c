"""Says which fields deserve a person's look, the most serious first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from enum import IntEnum
from typing import Any, NamedTuple

from ....results import Evidence
from ..._pages.ranges import as_text
from ..._pipeline import LoadResult
from ..merging.voting import candidates
from ..schema.paths import column_of
from ..schema.problems import Problem
from .origins import Origin

_BY_STATUS = {
    "not_found": "It was not found in the document.",
    "approximate": "The document has it a little differently.",
}
_IN_ANOTHER_ROW = "It stands only in another row."
_UNDER_ANOTHER_LABEL = "It stands only under another label, and its own label has another value."
# With fewer missing values than this, a field cannot be told from a few misread rows.
_FEWEST_MISSING = 3
# A rule that more rows break points to the schema, and not to a misreading.
_MOST_ROWS_NAMED = 20
# A longer text is a description, in which a small difference matters less.
_LONGEST_NAME = 80


class Priority(IntEnum):
    """How serious a doubt is. The lower comes first."""

    WHOLE = 0
    """Pages or rows may be missing, or a rule of the schema is broken."""
    FIGURE = 1
    """A number, a date or a code."""
    NAME = 2
    TEXT = 3
    """A long text, or a field of text that is hardly ever printed."""


class Doubt(NamedTuple):
    """One reason to look at a field, or under the path `""` at the whole."""

    path: str
    reason: str
    priority: Priority = Priority.WHOLE


def by_path(doubts: Iterable[Doubt]) -> dict[str, str]:
    """Return each path's reasons as one text, in order of priority."""
    reasons: dict[str, list[str]] = defaultdict(list)
    for doubt in sorted(doubts, key=lambda doubt: doubt.priority):
        reasons[doubt.path].append(doubt.reason)
    return {path: " ".join(dict.fromkeys(each)) for path, each in reasons.items()}


def from_loading(loaded: LoadResult) -> Iterator[Doubt]:
    """Yield what may be missing from the text."""
    warnings = [text for text in loaded.warnings if text not in loaded.cache_warnings]
    unread = [
        f"Pages {as_text(pages)} of {name} were not read."
        for name, pages in loaded.unread_pages.items()
    ]
    left_out = [f"{n} was left out: {why}." for n, why in loaded.skipped.items() if why != "hidden"]
    # A warning names the unread pages already.
    return (Doubt("", reason) for reason in [*(warnings or unread), *left_out])


def from_problems(problems: Iterable[Problem]) -> Iterator[Doubt]:
    """Yield a doubt for each broken rule, or one for a field that breaks it in many rows."""
    alike = defaultdict(list)
    for problem in problems:
        alike[column_of(problem.path), problem.message].append(problem.path)
    for (column, message), paths in alike.items():
        if len(paths) > _MOST_ROWS_NAMED:
            yield Doubt(column, f"In {len(paths)} rows, from {paths[0]} on: {message}")
        else:
            yield from (Doubt(path, message) for path in paths)


def from_evidence(evidence: Mapping[str, Evidence], min_confidence: float) -> Iterator[Doubt]:
    """Yield a doubt for each value that is not verified, or one for a column that seldom is."""
    covered: set[str] = set()
    for paths in _fields_of_lists(evidence):
        if doubt := _column_doubt(paths, evidence):
            covered.update(path for path in paths if not evidence[path].verified)
            yield doubt
    for path, item in evidence.items():
        if path not in covered and (reason := _reason(path, item, min_confidence)):
            yield Doubt(path, reason, _priority_of(item.value))


def from_disagreements(fields: Iterable[Origin]) -> Iterator[Doubt]:
    """Yield a doubt for each field for which windows read different values."""
    for path, readings in fields:
        if readings is None or readings.values[0].inferred:
            continue
        values = candidates(readings)
        if len(values) > 1:
            reason = f"Parts of the document disagree: {', '.join(map(repr, values))}."
            yield Doubt(path, reason, _priority_of(values[0]))


def _priority_of(value: Any) -> Priority:
    """Return the priority of a doubt about a value."""
    if isinstance(value, int | float | Decimal | date | time):
        return Priority.FIGURE
    text = str(value)
    if len(text) > _LONGEST_NAME:
        return Priority.TEXT
    words = text.split()
    with_digits = sum(any(map(str.isdigit, word)) for word in words)
    is_a_code = bool(words) and 2 * with_digits >= len(words)
    return Priority.FIGURE if is_a_code else Priority.NAME


def _reason(path: str, item: Evidence, min_confidence: float) -> str | None:
    if item.status == "misplaced":
        return _IN_ANOTHER_ROW if "[" in path else _UNDER_ANOTHER_LABEL
    if item.status in _BY_STATUS:
        return _BY_STATUS[item.status]
    confidence = item.match.confidence if item.match else None
    if confidence is not None and confidence < min_confidence:
        return f"It was read with a confidence of {confidence:.2f}."
    return None


def _fields_of_lists(evidence: Mapping[str, Evidence]) -> Iterable[list[str]]:
    """Return the paths of each field's checked values.

    Lists whose rows have the same fields count as one, as when a report has a list for each figure.
    A list of bare values is no field.
    """
    columns: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path in evidence:
        name, is_listed, column = column_of(path).rpartition("[].")
        if is_listed:
            columns[name][column].append(path)
    fields: dict[tuple[frozenset[str], str], list[str]] = defaultdict(list)
    for row in columns.values():
        for column, paths in row.items():
            checked = (path for path in paths if evidence[path].status != "unchecked")
            fields[frozenset(row), column] += checked
    return fields.values()


def _column_doubt(paths: Sequence[str], evidence: Mapping[str, Evidence]) -> Doubt | None:
    """Return one doubt for a field of a list, if the document lacks most of its values."""
    found = [evidence[path] for path in paths]
    missing = sum(item.status == "not_found" for item in found)
    if missing < _FEWEST_MISSING or 2 * missing <= len(found):
        return None
    first, *others = dict.fromkeys(map(column_of, paths))
    where = f" of {len(others) + 1} such lists" if others else ""
    reason = (
        f"It was not found in the document for {missing} of the {len(found)} rows{where}. "
        'If the model has to work it out, mark the field as "inferred".'
    )
    is_text = all(isinstance(item.value, str) for item in found)
    return Doubt(first, reason, Priority.TEXT if is_text else Priority.FIGURE)
