"""The options that steer an extraction."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from ..._errors import InvalidInputError
from .._options import LoadOptions
from .schema import Schema


class ExtractOptions(LoadOptions):
    """What to extract, and how the sources are read."""

    # Pydantic has its own use for the name `schema`.
    output_schema: Any = Field(default=None, exclude=True)
    """Holds what was given as `schema`."""

    kinds: Mapping[str, Any] | None = Field(default=None, exclude=True)
    """A schema for each kind of document, for sources that hold several documents."""

    instructions: str | None = None
    """What else the model should know, such as how dates are written."""

    min_confidence: float = Field(default=0, ge=0, le=1)
    """A field that OCR read with less confidence needs review."""

    window_chars: int | None = Field(default=None, ge=1)
    """Ask about this many characters at a time, also where the whole document would fit."""

    @field_validator("output_schema")
    @classmethod
    def _check_schema(cls, schema: Any) -> Any:
        return None if schema is None else Schema(schema).given

    @field_validator("kinds", mode="before")
    @classmethod
    def _check_kinds(cls, kinds: Any) -> dict[str, Any] | None:
        if kinds is None:
            return None
        is_named = isinstance(kinds, Mapping) and all(isinstance(k, str) and k for k in kinds)
        if not (is_named and kinds):
            raise InvalidInputError(
                'kinds must give each schema a name, as in {"invoice": Invoice, "id": Identity}.'
            )
        return {name: _schema_of_kind(name, schema) for name, schema in kinds.items()}

    @model_validator(mode="after")
    def _check_schema_or_kinds(self) -> Self:
        if self.output_schema is None and self.kinds is None:
            raise InvalidInputError("None is not a schema. Give a schema, or kinds.")
        if self.output_schema is not None and self.kinds is not None:
            raise InvalidInputError("Give a schema or kinds, not both.")
        return self


def _schema_of_kind(name: str, schema: Any) -> Any:
    try:
        return Schema(schema).given
    except InvalidInputError as error:
        raise InvalidInputError(f"kinds[{name!r}]: {error}") from None
