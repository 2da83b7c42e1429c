"""Describes a TypedDict by a Pydantic model. LangChain's way drops `None` and constraints."""

from collections.abc import Callable
from functools import lru_cache
from types import UnionType
from typing import (
    Annotated,
    Any,
    ForwardRef,
    NotRequired,
    Required,
    TypeVar,
    Union,
    get_args,
    get_origin,
)

from pydantic import BaseModel, Field, StringConstraints, create_model
from pydantic.fields import FieldInfo
from typing_extensions import ReadOnly, get_type_hints, is_typeddict

from interfaze_core import OutputSchema, Reply

# In `Annotated`, these are a default or a description. Anything else is for Pydantic.
_PLAIN = (str, int, float, list, tuple, dict, type(None), type(...))


def is_typed_dict(hint: Any) -> bool:
    """Whether a hint is a TypedDict, with type arguments or without."""
    return is_typeddict(get_origin(hint) or hint)


def to_model(typed_dict: Any) -> type[BaseModel]:
    """Return a model that has the same JSON Schema."""
    builder = _ModelBuilder()
    model: type[BaseModel] = builder.replaced(typed_dict, {})
    model.model_rebuild(_types_namespace=builder.by_reference)
    return model


def needs_model(typed_dict: Any) -> bool:
    """Whether it has a validator or an alias, for which no JSON Schema can stand."""
    builder = _ModelBuilder()
    builder.replaced(typed_dict, {})
    return builder.changes_values


class ValidatedSchema(OutputSchema):
    """Reads an answer through a TypedDict's model, and gives it as a dict of JSON values."""

    def __init__(self, typed_dict: Any, described: dict[str, Any]) -> None:
        super().__init__(described["schema"], described["name"], strict=described.get("strict"))
        self._typed_dict = typed_dict  # Its model could not be pickled.

    def parse(self, reply: Reply) -> Any:
        """Return a reply's dict."""
        return _as_dict(_model_schema(self._typed_dict).parse(reply))

    def previews(self, build: Callable[[Any], Any] | None = None) -> Any:
        """Return a reader whose dicts have the keys that the last one will."""
        return _DictPreviews(_model_schema(self._typed_dict).previews(build))


class _DictPreviews:
    def __init__(self, previews: Any) -> None:
        self._previews = previews

    def feed(self, text: str) -> Any:
        shown = self._previews.feed(text)
        return _as_dict(shown) if isinstance(shown, BaseModel) else shown


@lru_cache(maxsize=64)
def _model_schema(typed_dict: Any) -> OutputSchema:
    return OutputSchema(to_model(typed_dict), strict=False)


def _as_dict(instance: BaseModel) -> dict[str, Any]:
    return instance.model_dump(mode="json", by_alias=True, exclude_unset=True, warnings=False)


def _changes_values(note: Any) -> bool:
    return hasattr(note, "func") or isinstance(note, StringConstraints)


def _none() -> None:
    return None


class _ModelBuilder:
    def __init__(self) -> None:
        self.by_reference: dict[str, Any] = {}
        self.changes_values = False
        self._references: dict[Any, str] = {}
        # A class that is defined in a function finds no other way to name itself.
        self._classes: dict[str, Any] = {}

    def replaced(self, hint: Any, variables: dict[Any, Any]) -> Any:
        """Return the hint with a model in the place of each TypedDict."""
        origin, arguments = get_origin(hint), get_args(hint)
        if isinstance(hint, TypeVar):
            return variables.get(hint, hint)
        if origin is Annotated:
            self.changes_values |= any(map(_changes_values, arguments[1:]))
            return _annotated(self.replaced(arguments[0], variables), list(arguments[1:]))
        inner = tuple(self.replaced(argument, variables) for argument in arguments)
        if is_typed_dict(hint):
            return self._model(hint, inner)
        if inner == arguments:
            return hint
        generic: Any = Union if origin is UnionType else origin
        return generic[inner]

    def _model(self, hint: Any, arguments: tuple[Any, ...]) -> Any:
        if reference := self._references.get(hint):
            return self.by_reference.get(reference) or ForwardRef(reference)
        reference = self._references[hint] = f"typed_dict_{len(self._references)}"
        cls = get_origin(hint) or hint
        self._classes[cls.__name__] = cls
        variables = dict(zip(getattr(cls, "__parameters__", ()), arguments, strict=False))
        hints = get_type_hints(cls, localns=dict(self._classes), include_extras=True)
        fields: dict[str, Any] = {
            f"field_{at}": self._field(name, annotation, name in cls.__required_keys__, variables)
            for at, (name, annotation) in enumerate(hints.items())
        }
        self.by_reference[reference] = create_model(cls.__name__, __doc__=cls.__doc__, **fields)
        return self.by_reference[reference]

    def _field(self, name: str, hint: Any, is_required: bool, variables: dict[Any, Any]) -> Any:
        hint, notes, is_required = _unwrapped(hint, is_required)
        default = _take_default(notes, is_required)
        # The answer is a dict, so its keys are the TypedDict's own.
        alias = _validation_alias(notes) or name
        field = Field(validation_alias=alias, serialization_alias=name, **default)
        self.changes_values |= alias != name or any(map(_changes_values, notes))
        return Annotated[_annotated(self.replaced(hint, variables), notes), field]


def _unwrapped(hint: Any, is_required: bool) -> tuple[Any, list[Any], bool]:
    """Return a field's bare type, what `Annotated` adds to it, and whether it is required."""
    notes: list[Any] = []
    # Python does not see these wrappers in postponed annotations, so they have the last word.
    while (origin := get_origin(hint)) in (Annotated, Required, NotRequired, ReadOnly):
        if origin in (Required, NotRequired):
            is_required = origin is Required
        hint, *more = get_args(hint)
        notes = more + notes
    return hint, notes, is_required


def _take_default(notes: list[Any], is_required: bool) -> dict[str, Any]:
    """Return the `Field` argument for a default, and remove one that is among the notes."""
    # LangChain's convention is `Annotated[type, default, description]`.
    has_description = len(notes) > 1 and isinstance(notes[1], str)
    if has_description and isinstance(notes[0], _PLAIN) and notes[0] is not ...:
        return {"default": notes.pop(0)}
    has_own_default = any(isinstance(note, FieldInfo) and not note.is_required() for note in notes)
    if is_required or has_own_default:
        return {}
    # A factory, so that the schema offers no `null` as the default of a key that refuses it.
    return {"default_factory": _none}


def _validation_alias(notes: list[Any]) -> Any:
    for note in reversed(notes):
        if isinstance(note, FieldInfo) and note.validation_alias:
            return note.validation_alias
    return None


def _annotated(hint: Any, notes: list[Any]) -> Any:
    kept = [note for note in notes if not isinstance(note, _PLAIN)]
    if descriptions := [note for note in notes if isinstance(note, str)]:
        kept.append(Field(description=descriptions[-1]))
    return Annotated[(hint, *kept)] if kept else hint
