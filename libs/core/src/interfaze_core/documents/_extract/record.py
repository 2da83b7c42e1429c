"""An extraction as JSON. It is a stored format: a field may be added, with a default."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from ..._cost import Usage
from ..._errors import InvalidInputError, SourceError, StructuredOutputError
from ...results import Evidence
from ...results._geometry import box_around
from ...results._grounding.leaves import leaves_of
from .schema import Schema
from .schema.aliases import Aliases
from .schema.problems import describe_problems, pydantic_problems
from .schema.values import as_json

# LangGraph's serializer refuses a whole state for one value of a type that it does not know.
_KNOWN_TO_LANGGRAPH = (str, int, float, type(None), Decimal, date, time, timedelta, UUID, Enum)


class ExtractionRecord(BaseModel):
    """What was extracted from one document."""

    model_config = ConfigDict(title="Extraction", defer_build=True)

    source: str
    kind: str | None = None
    pages: list[int] = Field(default_factory=list)
    data: Any = None
    values: Any = None
    needs_review: bool = False
    doubts: dict[str, str] = Field(default_factory=dict)
    corrections: list[dict[str, Any]] = Field(default_factory=list)
    error: SourceError | None = None
    evidence: dict[str, Evidence] = Field(default_factory=dict)
    usage: Usage = Field(default_factory=Usage)
    unread_pages: dict[str, list[int]] = Field(default_factory=dict)
    warnings: list[str] = Field(default_factory=list)
    skipped: dict[str, str] = Field(default_factory=dict)
    schema_label: str | dict[str, Any] | None = None
    """The name of its class, or its JSON Schema."""
    sha256: str = ""
    """Of the file whose pages its boxes are on."""

    @field_validator("evidence", mode="before")
    @classmethod
    def _take_rectangles(cls, evidence: Any) -> Any:
        """`write_jsonl` gives a box as its four edges."""
        with suppress(AttributeError, TypeError, ValueError):  # Pydantic says what is wrong.
            return {path: _with_boxes(item) for path, item in evidence.items()}
        return evidence


def read_record(stored: object) -> ExtractionRecord:
    """Check what claims to be a stored extraction."""
    try:
        record = ExtractionRecord.model_validate(stored)
    except ValidationError as error:
        problems = describe_problems(pydantic_problems(error.errors(), stored))
        raise InvalidInputError(f"This is not what Extraction.to_dict gives. {problems}") from None
    if record.error and not record.error.source:
        record.error.source = record.source
    return record


def restored_data(record: ExtractionRecord, schema: Schema) -> Any:
    """Return a record's data as the schema's object, or raise `StructuredOutputError`."""
    # From what was read if possible: a validator that converts a value would do so twice.
    if record.values is not None:
        with suppress(StructuredOutputError):
            data = schema.validate(record.values)
            if as_json(data) == record.data:
                return data
    # The user has changed it, or a default such as a new id has come out differently.
    return schema.validate(Aliases.of(schema).with_keys(record.data))


def with_values_of(data: Any, evidence: dict[str, Evidence]) -> dict[str, Evidence]:
    """Give evidence that came from JSON the values of the data, such as dates and decimals."""
    try:
        typed = {leaf.path: leaf.value for leaf in leaves_of(data)}
    except InvalidInputError:  # There is no data, or it is of Pydantic 1 and was traced as JSON.
        return evidence
    return {
        path: replace(item, value=typed[path]) if path in typed else item
        for path, item in evidence.items()
    }


def fits_a_checkpoint(evidence: dict[str, Evidence]) -> bool:
    """Whether LangGraph can store the object that has these values."""
    return all(isinstance(item.value, _KNOWN_TO_LANGGRAPH) for item in evidence.values())


def has_long_integer(value: Any) -> bool:
    """Whether some JSON has a number, such as a parcel's, that is beyond MessagePack's 64 bits."""
    if isinstance(value, dict | list):
        return any(map(has_long_integer, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int) and not -(2**63) <= value < 2**64


def _with_boxes(item: Any) -> Any:
    match = item.get("match")
    if not (match and isinstance(match.get("box"), list)):
        return item
    boxes = [box_around([rect]) for rect in match.get("boxes", ())]
    return item | {"match": match | {"box": box_around([match["box"]]), "boxes": boxes}}
