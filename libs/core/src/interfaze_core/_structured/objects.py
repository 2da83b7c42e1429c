"""Between JSON and a model's instances without validation, under the keys that the model reads."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import AliasChoices, AliasPath, BaseModel, RootModel
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined


def construct(hint: Any, value: Any) -> Any:
    """Build instances where a hint names a model. A required field that has not come is `None`."""
    if isinstance(hint, type) and issubclass(hint, RootModel):
        return hint.model_construct(construct(hint.model_fields["root"].annotation, value))
    if not isinstance(value, dict | list):
        return value
    if isinstance(hint, type) and isinstance(value, dict):
        if issubclass(hint, BaseModel):
            return hint.model_construct(**dict(_fields(hint, value)))
        if hasattr(hint, "parse_obj"):  # A pydantic.v1 model.
            return hint.construct(**dict.fromkeys(hint.__fields__) | value)  # type: ignore[attr-defined]
    return _construct_generic(hint, value)


def _construct_generic(hint: Any, value: dict[str, Any] | list[Any]) -> Any:
    """Go on into a hint that is annotated or optional, or is a list or a dict."""
    origin = get_origin(hint)
    inner = [argument for argument in get_args(hint) if argument is not NoneType]
    if not inner:
        return value
    is_optional = origin in (Union, UnionType) and len(inner) == 1
    if is_optional or origin is Annotated:
        return construct(inner[0], value)
    return _construct_items(origin, inner, value)


def _construct_items(origin: Any, inner: list[Any], value: dict[str, Any] | list[Any]) -> Any:
    if origin in (list, Sequence) and isinstance(value, list):
        return [construct(inner[0], item) for item in value]
    if origin in (dict, Mapping) and isinstance(value, dict):
        return {key: construct(inner[-1], item) for key, item in value.items()}
    return value


@lru_cache(maxsize=64)
def has_aliases(model: Any) -> bool:
    """Whether a field at any depth may have an alias."""
    return "_alias'" in repr(model.__pydantic_core_schema__)


def with_input_keys(instance: Any, dumped: Any) -> Any:
    """Rename the keys of an instance's dump, which are its fields' names, so that it reads back."""
    if isinstance(instance, RootModel):
        return with_input_keys(instance.root, dumped)
    if isinstance(dumped, list) and isinstance(instance, list | tuple | set | frozenset):
        if len(instance) != len(dumped):
            return dumped
        return list(map(with_input_keys, instance, dumped))
    if not isinstance(dumped, dict):
        return dumped
    if isinstance(instance, Mapping) and len(instance) == len(dumped):
        values = map(with_input_keys, instance.values(), dumped.values())
        return dict(zip(dumped, values, strict=True))
    return _with_field_keys(instance, dumped)


def _with_field_keys(instance: Any, dumped: dict[str, Any]) -> dict[str, Any]:
    fields = getattr(type(instance), "__pydantic_fields__", {})
    renamed = {}
    for name, item in dumped.items():
        key = input_key(name, fields[name]) if name in fields else name
        renamed[key] = with_input_keys(getattr(instance, name, None), item)
    return renamed


def input_key(name: str, field: FieldInfo) -> str:
    """Return the key under which a model's schema asks for a field."""
    return next(str(path[0]) for path in _input_paths(name, field) if len(path) == 1)


def _input_paths(name: str, field: FieldInfo) -> list[list[str | int]]:
    alias = field.validation_alias or field.alias
    if isinstance(alias, AliasChoices):
        return [*alias.convert_to_aliases(), [name]]
    if isinstance(alias, AliasPath):
        return [alias.convert_to_aliases(), [name]]
    return [[alias], [name]] if alias else [[name]]


def _fields(model: type[BaseModel], value: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, field in model.model_fields.items():
        key = input_key(name, field) if field.validation_alias else name
        item = value.get(key, PydanticUndefined)
        if item is PydanticUndefined and field.validation_alias:
            item = _under_any_alias(name, field, value)
        if item is not PydanticUndefined:
            yield key, construct(field.annotation, item)
        elif field.is_required():
            yield key, None


def _under_any_alias(name: str, field: FieldInfo, value: dict[str, Any]) -> Any:
    for first, *rest in _input_paths(name, field):
        item = AliasPath(str(first), *rest).search_dict_for_path(value)
        if item is not PydanticUndefined:
            return item
    return PydanticUndefined
