"""Asks the model about a document's windows: again in parts if an answer is cut, or if it fails."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from ...._errors import (
    GuardError,
    InvalidInputError,
    LengthFinishReasonError,
    ReplyError,
    StructuredOutputError,
)
from ...._structured import OutputSchema
from ...._tasks.reader import Attempts, FoundNothing
from ..._run.store import SourceState, Store
from ..._run.together import together
from ..._stages import Part, Work
from ..options import ExtractOptions
from ..windows.sizing import smaller_windows
from ..windows.window import GAP, Window, outermost
from .question import Question

_FILL = (
    "The user's message is the text of a document. Fill the schema from that text alone. Give "
    "null, or an empty list, for what it does not state, and never guess. List every row in the "
    "order of the text, also one that equals another. Table headings, page headers and footers, "
    "and sums carried from page to page are not rows."
)
_PART_OF_A_DOCUMENT = (
    "You are given only a part of it. For a row that is cut off at the start or the end, give the "
    f"fields that are there. What stands before a line {GAP} is the document's opening, which "
    "shows what the part is about: list no rows from that."
)
_COMBINE = (
    "The user's message has what was written for each field about each part of one document, in "
    "order. Give each field one value that holds for the whole document."
)
_COMPLAINT = (
    "An earlier answer was refused. Read the text again, and give the whole answer. Do not make up "
    "a value or leave out a row to satisfy a rule. The error was: {}"
)
# For a question that is not about a document's lines.
_NO_WINDOW = Window((), 0, 0)


@dataclass(frozen=True, slots=True)
class Answered:
    """What the model gave for a window."""

    window: Window
    question: Question
    result: Mapping[str, Any] = field(default_factory=dict)
    """As the cache keeps it."""
    failure: ReplyError | None = None
    """Why there is no result: the model answered in prose, refused, or was filtered."""

    @property
    def value(self) -> Any:
        """The answer, as JSON."""
        return self.question.value_in(self.result)


class Asker:
    """Asks about one document. `warnings` gathers what the run says of the answers."""

    def __init__(self, options: ExtractOptions) -> None:
        self._options = options
        self.warnings: list[str] = []

    def fill(self, schema: OutputSchema, windows: Sequence[Window]) -> Work[list[Answered]]:
        """Return what came of windows that cover the given ones, in order."""
        found = yield from together([self._fill(schema, window) for window in windows])
        answers = {answer.window: answer for answers in found for answer in answers}
        # A failed window must not hide a smaller one inside it that was answered.
        failed = [answer for answer in answers.values() if answer.failure]
        answered = outermost(window for window, answer in answers.items() if not answer.failure)
        return [answers[window] for window in answered] + failed

    def fill_again(self, first: Answered, error: str) -> Work[Answered]:
        """Return a second answer, which is not cached, or the first if none comes."""
        part = first.question.part(self._options, _COMPLAINT.format(error), on_trial=True)
        try:
            result = yield from self._result(part)
        except ReplyError:
            return first
        return Answered(first.window, first.question, result) if "answer" in result else first

    def overwrite(self, answers: Sequence[Answered], *, are_valid: bool) -> None:
        """Cache second answers in place of the first ones. If they failed too, keep neither."""
        if not self._options.cache_dir:
            return
        try:
            store = Store(self._options)
        except InvalidInputError as error:  # The folder has failed since the run began.
            self.warnings.append(f"Its result could not be cached. {error}")
            return
        with closing(store):
            for answer in answers:
                # The store writes an entry with no results only for a part that may be wordless.
                # For the question's own part, it then takes that entry for a miss.
                part = replace(answer.question.part(self._options), may_be_wordless=True)
                attempts = Attempts([answer.result]) if are_valid else FoundNothing([])
                self.warnings += store.keep(part, SourceState(), attempts).cache_warnings

    def combine(self, texts: Mapping[str, Sequence[str]]) -> Work[dict[str, Any]]:
        """Return one text for each field, such as a summary, from those of the windows."""
        fields = {name: {"type": ["string", "null"]} for name in texts}
        schema = OutputSchema({"type": "object", "properties": fields}, "whole")
        text = "\n\n".join("\n".join([f"{name}:", *parts]) for name, parts in texts.items())
        try:
            combined = yield from self.ask(Question(_COMBINE, schema, text))
        except StructuredOutputError:
            return {}
        return dict(combined)

    def ask(self, question: Question) -> Work[Any]:
        """Return an answer that fits the question's schema, or raise `StructuredOutputError`."""
        result = yield from self._json_result(question)
        first = Answered(_NO_WINDOW, question, result)
        if "answer" not in first.result:
            raise LengthFinishReasonError("The token limit cut off the answer. Raise max_tokens.")
        error = _schema_error(first)
        if not error:
            return first.value
        second = yield from self.fill_again(first, error)
        error = _schema_error(second)
        self.overwrite([second], are_valid=not error)
        if error:
            raise StructuredOutputError(f"The answer does not fit its schema: {error}")
        return second.value

    def _fill(self, schema: OutputSchema, window: Window) -> Work[list[Answered]]:
        task = _FILL if window.is_whole else f"{_FILL} {_PART_OF_A_DOCUMENT}"
        question = Question(task, schema, window.text)
        try:
            result = yield from self._json_result(question)
        except (StructuredOutputError, GuardError) as failure:
            # If the user's guard blocks one window, the whole document fails.
            if failure.reply and failure.reply.guard_codes:
                raise
            return [Answered(window, question, failure=failure)]
        if "answer" in result:
            return [Answered(window, question, result)]
        return (yield from self._fill_parts(schema, smaller_windows(window, result.get("rows", 0))))

    def _fill_parts(self, schema: OutputSchema, parts: list[Window]) -> Work[list[Answered]]:
        if not parts:
            raise LengthFinishReasonError(
                "The token limit cut off the answer even for one line. Raise max_tokens."
            )
        # The first goes alone, so that a model that is always cut off costs few requests.
        first = yield from self._fill(schema, parts[0])
        return first + (yield from self.fill(schema, parts[1:]))

    def _json_result(self, question: Question) -> Work[dict[str, Any]]:
        """Return a question's result. An answer in prose is asked for once more."""
        try:
            return (yield from self._result(question.part(self._options)))
        except StructuredOutputError:
            complaint = _COMPLAINT.format("The answer was not a JSON object.")
        return (yield from self._result(question.part(self._options, complaint)))

    def _result(self, part: Part) -> Work[dict[str, Any]]:
        [answer] = yield [part]
        self.warnings += answer.all_warnings
        return dict(answer.results[0])


def _schema_error(answer: Answered) -> str | None:
    from ...._structured.check import check

    try:
        check(answer.question.schema.response_format["json_schema"]["schema"], answer.value)
    except ValueError as error:
        return str(error)
    return None
