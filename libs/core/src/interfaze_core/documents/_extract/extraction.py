"""`Extraction`: the public result, and the ways in which frameworks store it."""

import html
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, InitVar, dataclass, field, fields, is_dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, GetCoreSchemaHandler
from pydantic_core import SchemaSerializer, core_schema

from ..._cost import Usage
from ..._errors import (
    InvalidInputError,
    SourceError,
    StructuredOutputError,
    restored_source_error,
)
from ...results import Evidence
from .corrections.correction import apply_corrections
from .findings import Findings
from .inputs import Inputs
from .original import Original
from .record import (
    ExtractionRecord,
    fits_a_checkpoint,
    has_long_integer,
    read_record,
    restored_data,
    with_values_of,
)
from .review.page import review_page
from .review.reopening import reopen
from .schema import Schema, labels
from .schema.values import as_json


@dataclass
class Extraction:
    """What was extracted from one document. Without `kinds`, that is all of one source.

    It is plain data: what a checkpointer, FastAPI or Pydantic writes of it has no file or password.
    """

    source: str
    """Its name. With `kinds`, a member of a mail or an archive has its own."""
    data: Any = None
    """An object of the schema. `None` if there is an `error`."""
    evidence: dict[str, Evidence] = field(default_factory=dict, repr=False)
    """By each field's path. It is also there for values that together did not fit the schema."""
    doubts: dict[str, str] = field(default_factory=dict)
    """Why it needs review, by each field's path. What concerns the whole is under `""`."""
    usage: Usage = field(default_factory=Usage, repr=False)
    """What its requests cost. The first document of a packet has the cost of them all."""
    error: SourceError | None = None
    """Why it failed."""
    unread_pages: dict[str, list[int]] = field(default_factory=dict, repr=False)
    """The pages that did not come back, under the name of their file."""
    warnings: list[str] = field(default_factory=list, repr=False)
    """What may be wrong with the reading, such as a guessed encoding."""
    skipped: dict[str, str] = field(default_factory=dict, repr=False)
    """What was left out, each with the reason."""
    values: Any = field(default=None, repr=False)
    """All that was read, as plain JSON under the schema's keys, also if it did not validate."""
    kind: str | None = None
    """Its key in the extractor's `kinds`. `None` without `kinds`, or if it is of none of them."""
    pages: list[int] = field(default_factory=list)
    """The numbers of its pages in `source`. Empty for a source with none, such as a recording."""
    corrections: list[dict[str, Any]] = field(default_factory=list, repr=False)
    """What `correct` was given, in order: each a `path`, with its `old` and `new` value as JSON."""

    # These are no fields, so that nothing which writes a dataclass sees them.
    _: KW_ONLY
    if TYPE_CHECKING:
        _original: Original = Original()
        _schema: Any = None
        _checkpoint: dict[str, Any] | None = None
    else:
        _original: InitVar[Any] = Original()
        _schema: InitVar[Any] = None  # The schema, or its label until that is known here.
        _checkpoint: InitVar[Any] = None

    def __post_init__(self, *hidden: Any) -> None:
        self._original, self._schema, checkpoint = hidden
        if checkpoint:
            self._load_checkpoint(checkpoint)
        elif self.error:
            self.error = restored_source_error(self.error, self.source)

    @property
    def needs_review(self) -> bool:
        """Whether there is a doubt or an error."""
        return bool(self.doubts or self.error)

    def correct(self, changes: Mapping[str, Any]) -> Self:
        """Return a new extraction with a person's corrections, validated again.

        The doubts about those fields go. A wrong path or value raises `InvalidInputError`.

        ```python
        extraction.correct({"total": "650.00", "lines[2].amount": 300, "lines[0]": None})
        ```

        Args:
            changes: A value for each path. The present value confirms a field. `None` removes a
                row, and the index after the last one adds a row. Indexes are those before the call.
        """
        schema = self._known_schema()
        if schema is None:
            raise InvalidInputError(self._why_no_schema())
        found, kept = apply_corrections(self._findings(), schema, changes)
        spans = {kept[path]: span for path, span in self._original.spans.items() if path in kept}
        return replace(
            self,
            data=found.data,
            values=found.values,
            evidence=found.evidence,
            doubts=found.doubts,
            error=found.error,
            corrections=found.corrections,
            _original=replace(self._original, spans=spans),
            _schema=schema.given,
        )

    def to_html(self, source: Inputs | None = None, *, password: str | None = None) -> str:
        """Return one page, which needs no other file, on which to check and correct each field.

        Args:
            source: For a stored extraction, its file or what was loaded of it. Nothing is sent.
            password: That of a locked PDF, which a stored or pickled extraction does not have.
        """
        findings = self._findings()
        original = reopen(self._original, findings, source, password)
        return review_page(findings, original, self._known_schema())

    def to_dict(self) -> dict[str, Any]:
        """Return it as JSON, without the document. `from_dict` reads that."""
        own = {each.name: getattr(self, each.name) for each in fields(self)}
        own["data"] = as_json(self.data)
        own["evidence"] = {p: replace(e, value=as_json(e.value)) for p, e in self.evidence.items()}
        record = ExtractionRecord.model_construct(
            **own,
            needs_review=self.needs_review,
            schema_label=labels.remember(self._schema),
            sha256=self._original.sha256,
        )
        return record.model_dump(mode="json", warnings=False)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any], schema: Any = None) -> Self:
        """Return the extraction for what `to_dict`, FastAPI or `write_jsonl` wrote.

        Args:
            stored: The parsed JSON.
            schema: The one that it was extracted with. Without it, that of an `Extractor` in this
                process is taken. If there is none, `data` stays JSON.
        """
        record = read_record(stored)
        extraction = cls(record.source)
        if schema is None:
            schema = labels.find(record.schema_label, None)
        try:
            extraction._load_record(record, schema)
        except StructuredOutputError as error:
            raise InvalidInputError(f"The stored data is not of this schema. {error}") from None
        return extraction

    def _load_record(self, record: ExtractionRecord, schema: Any) -> None:
        """Set the fields from a record. If the schema refuses its data, keep the JSON and raise."""
        for each in fields(self):
            setattr(self, each.name, getattr(record, each.name))
        self._original = Original(sha256=record.sha256)
        self._schema = record.schema_label if schema is None else schema
        if schema is not None and self.data is not None:
            self.data = restored_data(record, Schema(schema))
            self.evidence = with_values_of(self.data, self.evidence)

    def _asdict(self) -> dict[str, Any]:
        """Return the constructor's arguments, as a named tuple does. LangGraph stores these."""
        stored = self.to_dict()
        if has_long_integer([stored["values"], stored["data"], stored["corrections"]]):
            return {"source": self.source, "_checkpoint": {"json": json.dumps(stored)}}
        checkpoint = {name: stored[name] for name in ("schema_label", "sha256")}
        # If LangGraph may rebuild the object, its class is known even where no extractor was made.
        if not isinstance(self.data, dict) and fits_a_checkpoint(self.evidence):
            checkpoint["object"] = self.data
        return {each.name: stored[each.name] for each in fields(self)} | {"_checkpoint": checkpoint}

    def _load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        stored = json.loads(checkpoint["json"]) if "json" in checkpoint else vars(self) | checkpoint
        record = read_record(stored)
        # After a change of the schema, the thread must still open.
        with suppress(StructuredOutputError):
            self._load_record(record, labels.find(record.schema_label, checkpoint.get("object")))

    def _known_schema(self) -> Schema | None:
        given = labels.find(self._schema, self.data)
        is_object = isinstance(self.data, BaseModel) or is_dataclass(self.data)
        if self._schema is None and is_object:  # Version 0.2 did not note the schema.
            given = type(self.data)
        return None if given is None else Schema(given)

    def _why_no_schema(self) -> str:
        if self._schema is None and self.data is None and self.values is None:
            return f"Nothing was extracted from {self.source}, so there is nothing to correct."
        return (
            "This process does not know the extraction's schema. Make its Extractor first, or "
            "correct Extraction.from_dict(extraction.to_dict(), schema)."
        )

    def _findings(self) -> Findings:
        return Findings(*(getattr(self, name) for name in Findings._fields))

    def __getstate__(self) -> dict[str, Any]:
        # A class that was made in a function cannot be pickled.
        return vars(self) | {"_schema": labels.remember(self._schema)}

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: Any, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        def validate(value: Any) -> Extraction:
            try:
                return value if isinstance(value, cls) else cls.from_dict(value)
            except InvalidInputError as error:
                raise ValueError(str(error)) from None

        described = handler.generate_schema(ExtractionRecord)
        return core_schema.no_info_plain_validator_function(
            validate,
            json_schema_input_schema=described,
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda extraction: read_record(extraction.to_dict()), return_schema=described
            ),
        )

    # Pydantic looks for this on a value whose type no annotation gives.
    __pydantic_serializer__ = SchemaSerializer(
        core_schema.any_schema(
            serialization=core_schema.plain_serializer_function_ser_schema(to_dict)
        )
    )

    def _repr_html_(self) -> str:
        # In a frame, so that its styles and ids stay apart from the notebook's.
        return (
            '<iframe title="Review" sandbox="allow-scripts allow-downloads" '
            f'srcdoc="{html.escape(self.to_html())}" '
            'style="width:100%;height:640px;border:1px solid #ccc"></iframe>'
        )
