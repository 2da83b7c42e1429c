"""What validation found wrong with the values, field by field."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .paths import Steps, path_of

_MISSING = "It was not found."
# These keep an error message readable.
_MOST_NAMED = 5
_LONGEST_MESSAGE = 200


class Problem(NamedTuple):
    """A rule that is broken."""

    steps: Steps
    """The keys and indexes that lead to its field. There are none for a rule on the whole."""
    message: str

    @property
    def path(self) -> str:
        """Its field, as in the evidence."""
        return path_of(self.steps)

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


def pydantic_problems(errors: Iterable[Any], value: Any) -> list[Problem]:
    """Return the problems in the `errors()` of a `ValidationError`, of Pydantic 1 or 2."""
    problems = []
    for error in errors:
        is_missing = error["type"] in ("missing", "value_error.missing")
        steps = _steps_in(value, error["loc"][:-1] if is_missing else error["loc"])
        if is_missing:
            problems.append(Problem((*steps, error["loc"][-1]), _MISSING))
        else:
            problems.append(Problem(steps, _sentence(error["msg"].removeprefix("Value error, "))))
    return list(dict.fromkeys(problems))


def json_schema_problems(schema: dict[str, Any], value: Any) -> list[Problem]:
    """Return what a JSON Schema finds wrong with a value."""
    from ...._structured.check import causes

    problems = []
    for error in causes(schema, value):
        steps = tuple(error.absolute_path)
        if error.validator == "required":
            lacking = (name for name in error.validator_value if name not in error.instance)
            problems += [Problem((*steps, name), _MISSING) for name in lacking]
        else:
            problems.append(Problem(steps, _sentence(_brief(error))))
    return list(dict.fromkeys(problems))


def describe_problems(problems: Sequence[object]) -> str:
    """Return the first few problems, and how many more there are."""
    more = [f"And {len(problems) - _MOST_NAMED} more."] if problems[_MOST_NAMED:] else []
    return " ".join([*map(str, problems[:_MOST_NAMED]), *more])


def _steps_in(value: Any, location: Iterable[Any]) -> Steps:
    """Return a location without the steps that name a union's member or a validator."""
    steps = []
    for step in location:
        is_key = isinstance(value, dict) and step in value
        is_index = isinstance(value, list) and isinstance(step, int) and step < len(value)
        if is_key or is_index:
            steps.append(step)
            value = value[step]
    return tuple(steps)


def _brief(error: Any) -> str:
    """jsonschema's message begins with the whole value, which may be a list of any length."""
    return str(error.message).replace(repr(error.instance), "It", 1)[:_LONGEST_MESSAGE]


def _sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else f"{text}."
