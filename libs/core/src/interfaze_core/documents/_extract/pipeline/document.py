"""Fills a schema from one document: cuts, asks, merges, validates, retries once, and grounds."""

from collections.abc import Sequence
from dataclasses import replace

from ...._layout import PageModel
from ...._layout.omitted_lines import with_omitted_lines
from ..._run.together import together
from ..._stages import Work
from ..asking.asker import Answered, Asker
from ..checking import doubts
from ..checking.doubts import Doubt
from ..checking.draft import Draft
from ..checking.evidence import ground_draft
from ..extraction import Extraction
from ..merging.overlap import merge
from ..merging.readings import Node, Value, reading_of
from ..merging.voting import candidates, differing_inferred_texts, to_json
from ..options import ExtractOptions
from ..schema import Schema
from ..schema.problems import describe_problems
from ..schema.values import count_rows, describe_pages
from ..windows.lines import lines_of
from ..windows.sizing import first_windows

# Enough for a person to find the line.
_LONGEST_QUOTED_LINE = 60


def fill(
    result: Extraction, pages: Sequence[PageModel], schema: Schema, options: ExtractOptions
) -> Work[None]:
    """Fill in an extraction. If the values do not fit the schema, fill all but `data` and raise."""
    pages = list(map(with_omitted_lines, pages))
    windows = first_windows(lines_of(pages), schema, options)

    asker = Asker(options)
    answers = yield from asker.fill(schema.for_windows, windows)
    draft = yield from _merge_answers(answers, schema, asker)

    # Kept at once: a validator of the user's may raise anything, and so may the next request.
    result.values = draft.values
    draft.validate(schema)
    # With a window missing, a broken rule is no fault of the others.
    if draft.error and not any(answer.failure for answer in answers):
        draft = yield from _retry(draft, answers, schema, asker)
    result.warnings += dict.fromkeys(asker.warnings)

    grounded = ground_draft(draft, schema, pages, options.min_confidence)
    earlier_doubts = [Doubt(path, reason) for path, reason in result.doubts.items()]
    result.data, result.values = draft.data, draft.values
    result.evidence = grounded.evidence
    result.doubts = doubts.by_path([*earlier_doubts, *grounded.doubts])
    result._original = replace(result._original, spans=grounded.spans)
    if draft.error:
        raise draft.error


def _merge_answers(answers: list[Answered], schema: Schema, asker: Asker) -> Work[Draft]:
    """Return the draft of some answers. If every window failed, raise the first failure."""
    answered = [answer for answer in answers if not answer.failure]
    if not answered:
        assert answers[0].failure
        raise answers[0].failure
    lines = answered[0].window.lines
    # Positions tell which rows two windows share, and which are only a page's header or footer.
    locate = len(answers) > 1 or lines[0].page is not lines[-1].page
    readings = [
        (answer.window, reading_of(answer.value, answer.window, schema, locate=locate))
        for answer in answered
    ]
    reading, merge_doubts = merge(readings, schema.shape)
    yield from _combine_inferred_texts(reading, asker)
    failures = [_describe_failure(answer) for answer in answers if answer.failure]
    found = [Doubt("", reason) for reason in [*failures, *merge_doubts]]
    return Draft(reading, to_json(reading, schema.shape), found)


def _describe_failure(answer: Answered) -> str:
    lines = answer.window.lines[answer.window.start : answer.window.end]
    numbers = sorted({line.page.number for line in lines if line.page.number})
    where = f" on {describe_pages(numbers)}" if numbers else ""
    start = lines[0].text.strip()[:_LONGEST_QUOTED_LINE]
    return f"What stands{where} from {start!r} onwards may be missing. {answer.failure}"


def _combine_inferred_texts(reading: Node, asker: Asker) -> Work[None]:
    """Make one text, such as a summary, of those that the windows wrote for a field."""
    fields = dict(differing_inferred_texts(reading))
    if not fields:
        return
    texts = {path: candidates(field) for path, field in fields.items()}
    combined = yield from asker.combine(texts)
    for path, field in fields.items():
        text = combined.get(path)
        if not (isinstance(text, str) and text.strip()):
            text = "\n\n".join(texts[path])
        field.values = [Value(text)]


def _retry(first: Draft, answers: list[Answered], schema: Schema, asker: Asker) -> Work[Draft]:
    """Ask the windows that are at fault once more. Return the first draft unless that helps."""
    errors = first.errors_by_window([answer.window for answer in answers])
    at_fault = [answer for answer in answers if answer.window in errors]
    again = yield from together(
        [asker.fill_again(answer, describe_problems(errors[answer.window])) for answer in at_fault]
    )
    latest = {answer.window: answer for answer in [*answers, *again]}
    second = yield from _merge_answers(list(latest.values()), schema, asker)
    second.validate(schema)
    # The easy way to satisfy a rule is to leave out the row that breaks it.
    dropped = count_rows(first.values) - count_rows(second.values)
    kept_all_rows = dropped <= 0
    asker.overwrite(again, are_valid=not second.error and kept_all_rows)
    if second.error:
        is_better = len(second.problems) < len(first.problems) and kept_all_rows
        return second if is_better else first
    if not kept_all_rows:
        reason = f"Asked again, the model left out {dropped} of its rows. Its first answer failed:"
        second.doubts.append(Doubt("", f"{reason} {describe_problems(first.problems)}"))
    return second
