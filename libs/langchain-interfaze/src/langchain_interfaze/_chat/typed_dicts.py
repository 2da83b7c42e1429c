"""Describes a TypedDict by a Pydantic model. LangChain's way drops `None` and constraints."""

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

from pydantic import BaseModel, Field, create_model
from typing_extensions import ReadOnly, get_type_hints, is_typeddict

# In `Annotated`, these are a default or a description. Anything else is for Pydantic.
_PLAIN = (str, int, float, list, tuple, dict, type(None), type(...))


def is_typed_dict(hint: Any) -> bool:
    """Whether a hint is a TypedDict, with type arguments or without."""
    return is_typeddict(get_origin(hint) or hint)


def to_model(typed_dict: Any) -> type[BaseModel]:
    """Return a model that has the same JSON Schema."""
    models = _Models()
    model: type[BaseModel] = models.replaced(typed_dict, {})
    model.model_rebuild(_types_namespace=models.by_reference)
    return model


class _Models:
    def __init__(self) -> None:
        self.by_reference: dict[str, Any] = {}
        self._references: dict[Any, str] = {}
        # A class that is defined in a function finds no other way to name itself.
        self._classes: dict[str, Any] = {}

    def replaced(self, hint: Any, variables: dict[Any, Any]) -> Any:
        """Return the hint with a model in the place of each TypedDict."""
        origin, arguments = get_origin(hint), get_args(hint)
        if isinstance(hint, TypeVar):
            return variables.get(hint, hint)
        if origin is Annotated:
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
        notes: list[Any] = []
        # Python does not see these wrappers in postponed annotations, so they have the last word.
        while (origin := get_origin(hint)) in (Annotated, Required, NotRequired, ReadOnly):
            is_required = origin is Required or (is_required and origin is not NotRequired)
            hint, *more = get_args(hint)
            notes = more + notes
        # LangChain's convention is `Annotated[type, default, description]`.
        has_default = len(notes) > 1 and isinstance(notes[0], _PLAIN) and notes[0] is not ...
        default: dict[str, Any] = {} if is_required else {"default": None}
        if has_default and isinstance(notes[1], str):
            default = {"default": notes.pop(0)}
        # The answer is a dict, so its keys are the TypedDict's own.
        field = Field(alias=name, **default)
        return Annotated[_annotated(self.replaced(hint, variables), notes), field]


def _annotated(hint: Any, notes: list[Any]) -> Any:
    kept = [note for note in notes if not isinstance(note, _PLAIN)]
    kept += [Field(description=note) for note in notes if isinstance(note, str)][-1:]
    return Annotated[(hint, *kept)] if kept else hint
