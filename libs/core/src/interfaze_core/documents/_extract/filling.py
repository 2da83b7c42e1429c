"""Fills a schema from one document: asks, merges, validates, asks once more if need be, grounds."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..._errors import StructuredOutputError
from ..._layout import PageModel
from ...results import Evidence
from ...results._grounding import trace
from .._run.together import together
from .._stages import Work
from . import doubts
from .asking import Answered, Asker
from .doubts import Doubt
from .extraction import Extraction
from .lines import lines_of
from .margins import with_margins
from .merge import merged
from .options import ExtractOptions
from .problems import Problem, in_words
from .readings import Node, Value, reading_of, values_in
from .schema import Schema
from .settling import candidates, origins, plain, written_texts
from .sizing import first_windows
from .values import count_rows, pages_in_words
from .windows import Window

_LONGEST_QUOTED_ROW = 300


@dataclass(slots=True)
class _Attempt:
    """What a set of answers comes to."""

    reading: Node
    values: Any
    doubts: list[Doubt]
    data: Any = None
    error: StructuredOutputError | None = None
    problems: list[Problem] = field(default_factory=list)


def fill(
    result: Extraction, pages: Sequence[PageModel], schema: Schema, options: ExtractOptions
) -> Work[None]:
    """Fill in an extraction. If the values do not fit the schema, all but `data`, and raise."""
    pages = list(map(with_margins, pages))
    asker = Asker(options)
    windows = first_windows(lines_of(pages), schema, options)
    answers = yield from asker.fill(schema.for_windows, windows)
    draft = yield from _draft(answers, schema, asker)
    # A validator of the user's may raise anything, and so may the next request.
    result.values = draft.values
    _validate(draft, schema)
    # With a window missing, a broken rule is no fault of the others.
    if draft.error and not any(answer.failure for answer in answers):
        draft = yield from _second_draft(draft, answers, schema, asker)
    result.warnings += dict.fromkeys(asker.warnings)
    _conclude(result, draft, schema, pages, options.min_confidence)
    if draft.error:
        raise draft.error


def _draft(answers: list[Answered], schema: Schema, asker: Asker) -> Work[_Attempt]:
    answered = [answer for answer in answers if not answer.failure]
    if not answered:
        assert answers[0].failure
        raise answers[0].failure
    window = answered[0].window
    # Places tell which rows two windows share, and which are only a page's header or footer.
    locate = len(answers) > 1 or window.lines[0].page is not window.lines[-1].page
    readings = [(x.window, reading_of(x.value, x.window, schema, locate=locate)) for x in answered]
    reading, lost = merged(readings, schema.shape)
    yield from _combine_written_texts(reading, asker)
    unanswered = [_unanswered(answer) for answer in answers if answer.failure]
    found = [Doubt("", reason) for reason in [*unanswered, *lost]]
    return _Attempt(reading, plain(reading, schema.shape), found)


def _unanswered(answer: Answered) -> str:
    own = answer.window.lines[answer.window.start : answer.window.end]
    numbers = sorted({line.page.number for line in own if line.page.number})
    where = f" on {pages_in_words(numbers)}" if numbers else ""
    start = own[0].text.strip()[:60]
    return f"What stands{where} from {start!r} onwards may be missing. {answer.failure}"


def _combine_written_texts(reading: Node, asker: Asker) -> Work[None]:
    """Make one text, such as a summary, of those that the windows wrote for a field."""
    if texts := dict(written_texts(reading)):
        combined = yield from asker.combine({path: candidates(x) for path, x in texts.items()})
        for path, leaf in texts.items():
            text = combined.get(path)
            is_text = isinstance(text, str) and text.strip()
            leaf.values = [Value(text if is_text else "\n\n".join(candidates(leaf)))]


def _validate(draft: _Attempt, schema: Schema) -> None:
    try:
        draft.data = schema.validate(draft.values)
    except StructuredOutputError as error:
        draft.error, draft.problems = error, schema.problems(draft.values, error.__cause__)


def _second_draft(
    first: _Attempt, answers: list[Answered], schema: Schema, asker: Asker
) -> Work[_Attempt]:
    """Ask the windows that are at fault once more. Return the first draft unless that helps."""
    errors = _errors_by_window(first, [answer.window for answer in answers])
    again = yield from together(
        [asker.fill_again(x, in_words(errors[x.window])) for x in answers if x.window in errors]
    )
    latest = {answer.window: answer for answer in [*answers, *again]}
    second = yield from _draft(list(latest.values()), schema, asker)
    _validate(second, schema)
    # The easy way to satisfy a rule is to leave out the row that breaks it.
    dropped = count_rows(first.values) - count_rows(second.values)
    asker.overwrite(again, are_valid=not second.error and dropped <= 0)
    if second.error:
        is_better = len(second.problems) < len(first.problems) and dropped <= 0
        return second if is_better else first
    if dropped > 0:
        reason = f"Asked again, the model left out {dropped} of its rows. Its first answer failed:"
        second.doubts.append(Doubt("", f"{reason} {in_words(first.problems)}"))
    return second


def _errors_by_window(draft: _Attempt, windows: list[Window]) -> dict[Window, list[str]]:
    """Return what to tell each window. A problem that none of them gave goes to them all."""
    by_start = {window.start: window for window in windows}
    errors: dict[Window, list[str]] = {}
    for problem in draft.problems:
        row_steps = _steps_to_row(problem)
        starts = {value.window for value in values_in(_below(draft.reading, problem.steps))}
        starts = starts or {x.window for x in values_in(_below(draft.reading, row_steps or None))}
        # An index into the whole list means nothing to one window.
        row = json.dumps(_below(draft.values, row_steps or None), ensure_ascii=False)
        error = f"{problem} The row was {row[:_LONGEST_QUOTED_ROW]}." if row_steps else str(problem)
        for window in [by_start[start] for start in starts if start in by_start] or windows:
            errors.setdefault(window, []).append(error)
    return errors


def _steps_to_row(problem: Problem) -> tuple[str | int, ...]:
    indexes = [at for at, step in enumerate(problem.steps) if isinstance(step, int)]
    return problem.steps[: indexes[-1] + 1] if indexes else ()


def _below(tree: Any, steps: Sequence[str | int] | None) -> Any:
    """Return what some steps lead to in a reading or in JSON, if they lead anywhere."""
    if steps is None:
        return None
    try:
        for step in steps:
            tree = tree[step]
    except (LookupError, TypeError):
        return None
    return tree


def _conclude(
    result: Extraction,
    draft: _Attempt,
    schema: Schema,
    pages: Sequence[PageModel],
    min_confidence: float,
) -> None:
    # Pydantic 1 has models that `ground` does not know.
    walked = draft.values if draft.error or schema.is_pydantic_v1 else draft.data
    traced = trace(walked, pages, schema.given)
    leaves = list(origins(walked, draft.reading))
    defaults = {path for path, leaf in leaves if leaf is None}
    result.data, result.values = draft.data, draft.values
    result.evidence = _without_checks_of(defaults, traced.evidence)
    result._original = replace(result._original, spans=traced.spans())
    result.doubts = doubts.by_path(
        [
            *(Doubt(path, reason) for path, reason in result.doubts.items()),
            *draft.doubts,
            *doubts.of_problems(draft.problems),
            *doubts.of_evidence(result.evidence, min_confidence),
            *_disputes(leaves),
        ]
    )


def _without_checks_of(defaults: set[str], evidence: dict[str, Evidence]) -> dict[str, Evidence]:
    """A default is the schema's word, and not the model's."""

    def is_default(path: str) -> bool:
        return any(path[: step.start()] in defaults for step in re.finditer(r"[.\[]|$", path))

    return {
        path: Evidence(item.value, "unchecked") if defaults and is_default(path) else item
        for path, item in evidence.items()
    }


def _disputes(leaves: Sequence[tuple[str, Any]]) -> Iterator[Doubt]:
    for path, leaf in leaves:
        if leaf and not leaf.values[0].inferred and len(values := candidates(leaf)) > 1:
            reason = f"Parts of the document disagree: {', '.join(map(repr, values))}."
            yield Doubt(path, reason, doubts.weight_of(values[0]))
