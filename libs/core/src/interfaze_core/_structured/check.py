"""Checks a value against a JSON Schema. It is slow to import, so it is imported on first use."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, partial
from math import isfinite
from typing import Any, Self

import jsonschema
import referencing
import referencing.exceptions
import regex
from jsonschema import ValidationError

# For a schema that names no draft, the first in which it is valid.
_DRAFTS = (jsonschema.Draft202012Validator, jsonschema.Draft7Validator, jsonschema.Draft4Validator)
_CODE_POINT = regex.compile(r"(?<!\\)\\u\{([0-9a-fA-F]{1,6})\}")
_CONTROL = regex.compile(r"(?<!\\)\\c([A-Za-z])")
_NAMED_REFERENCE = regex.compile(r"(?<!\\)\\k<(\w+)>")
# Not Python's `[^]a]`, where a later bracket ends the set.
_ANYTHING = regex.compile(r"(?<!\\)\[\^\](?![^\[]*\])")


def check(schema: dict[str, Any], value: Any) -> None:
    """Raise `ValueError` if the value does not fit."""
    if error := jsonschema.exceptions.best_match(_errors(schema, value)):
        raise ValueError(f"{error.json_path}: {error.message[:200]}")


def causes(schema: dict[str, Any], value: Any) -> list[Any]:
    """Return each way in which a value does not fit. Of a union, that is its nearest member's."""
    return [jsonschema.exceptions.best_match([error]) for error in _errors(schema, value)]


def quote_numbers(schema: dict[str, Any], text: str) -> str | None:
    """Return JSON in which numbers are strings where the schema needs that, or `None` if nowhere.

    A self-hosted server lets its model write `46143` for a string.
    """
    holder = [json.loads(text, parse_float=_WrittenFloat)]
    misplaced, _ = _misplaced_numbers(_errors(schema, holder[0]))
    for error in misplaced:
        *steps, last = 0, *error.absolute_path
        parent: Any = holder
        for step in steps:
            parent = parent[step]
        parent[last] = _as_written(error.instance)
    return json.dumps(holder[0]) if misplaced else None


class _WrittenFloat(float):
    """Remembers its digits, so that version 1.10 does not become "1.1"."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number


def _as_written(number: object) -> str:
    return number.text if isinstance(number, _WrittenFloat) else str(number)


def _misplaced_numbers(errors: Iterable[ValidationError]) -> tuple[list[ValidationError], int]:
    """Return the errors that quotes would mend, and how many others there are."""
    misplaced, others = [], 0
    for error in errors:
        if mendable := [found for found in map(_misplaced_numbers, _branches(error)) if found[0]]:
            # Of the alternatives that quotes would help, the one with the fewest other errors.
            closest, left = min(mendable, key=lambda found: found[1])
            misplaced += closest
            others += left
        elif _wants_quotes(error):
            misplaced.append(error)
        else:
            others += 1
    return misplaced, others


def _branches(error: ValidationError) -> Iterable[list[ValidationError]]:
    """Return the errors of each alternative of an `anyOf` or a `oneOf`."""
    branches: dict[str | int, list[ValidationError]] = defaultdict(list)
    for inner in error.context or ():
        position = inner.relative_schema_path[0] if inner.relative_schema_path else 0
        branches[position].append(inner)
    return branches.values()


def _wants_quotes(error: ValidationError) -> bool:
    if type(error.instance) not in (int, _WrittenFloat):
        return False
    allowed = error.validator_value
    if not isinstance(allowed, list):
        allowed = [allowed]
    if error.validator == "type":
        return "string" in allowed
    return error.validator in ("enum", "const") and _as_written(error.instance) in allowed


def _errors(schema: dict[str, Any], value: Any) -> list[ValidationError]:
    try:
        return list(_validator(json.dumps(schema, default=str)).iter_errors(value))
    except (
        referencing.exceptions.Unresolvable,
        jsonschema.exceptions.UnknownType,
        regex.error,
        AttributeError,
        TypeError,
    ) as problem:
        raise ValueError(f"the schema itself cannot be used: {problem}") from None
    except BaseException as problem:
        # References are looked up in Rust, where a RecursionError becomes a panic.
        if type(problem).__name__ == "PanicException":
            raise RecursionError from None
        raise


@lru_cache(maxsize=32)
def _validator(schema_json: str) -> Any:
    schema = json.loads(schema_json)
    fitting = (draft for draft in _DRAFTS if draft(draft.META_SCHEMA).is_valid(schema))
    draft = jsonschema.validators.validator_for(schema, next(fitting, _DRAFTS[0]))
    # Or a reference to the root would bring back the draft's own keywords.
    schema.pop("$schema", None)

    def nullable(keyword: str, validator: Any, rule: Any, value: Any, schema: Any) -> Any:
        is_allowed = value is None and schema.get("nullable") is True  # As OpenAPI writes it.
        return () if is_allowed else draft.VALIDATORS[keyword](validator, rule, value, schema)

    def additional(validator: Any, rule: Any, value: Any, schema: Any) -> Any:
        if isinstance(value, dict) and (patterns := schema.get("patternProperties")):
            value = {k: v for k, v in value.items() if not any(_fits(p, k) for p in patterns)}
            schema = {"properties": schema.get("properties", {})}
        return draft.VALIDATORS["additionalProperties"](validator, rule, value, schema)

    keywords = {
        "type": partial(nullable, "type"),
        "enum": partial(nullable, "enum"),
        "multipleOf": _multiple_of,
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": additional,
    }
    extended = jsonschema.validators.extend(draft, keywords)  # type: ignore[no-untyped-call]
    # An empty registry, since the default one downloads what a `$ref` names.
    return extended(schema, registry=referencing.Registry())


def _multiple_of(validator: Any, step: Any, value: Any, _: Any) -> Iterator[ValidationError]:
    # In decimals, as they were written. In binary, 19.99 is no multiple of 0.01.
    if not (validator.is_type(value, "number") and step):
        return
    is_finite = isinstance(value, int) or isfinite(value)
    if not is_finite or Fraction(repr(value)) % Fraction(repr(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step}")


def _pattern(validator: Any, pattern: str, value: Any, _: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _fits(pattern, value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _pattern_properties(validator: Any, rules: Any, value: Any, _: Any) -> Iterator[Any]:
    for name, item in value.items() if isinstance(value, dict) else ():
        for pattern, rule in rules.items():
            if _fits(pattern, name):
                yield from validator.descend(item, rule, path=name, schema_path=pattern)


def _fits(pattern: str, text: str) -> bool:
    """Match a pattern, which JSON Schema takes to be in JavaScript's syntax (ECMA-262).

    `re` knows neither `\\p{L}` nor `(?<name>...)`.
    """
    pattern = _CODE_POINT.sub(lambda found: f"\\U{int(found[1], 16):08x}", pattern)
    pattern = _CONTROL.sub(lambda found: f"\\x{ord(found[1]) % 32:02x}", pattern)
    pattern = _ANYTHING.sub(r"[\\s\\S]", _NAMED_REFERENCE.sub(r"(?P=\1)", pattern))
    return regex.search(pattern, text) is not None
