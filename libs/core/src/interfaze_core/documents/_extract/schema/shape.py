"""Reads a JSON Schema one value at a time, so that no other code follows `$ref` or `anyOf`."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...._request.schemas import referred_to

BRANCHES = ("anyOf", "oneOf", "allOf")


class Shape:
    """What a JSON Schema says of one value, through its references and unions."""

    def __init__(self, schemas: list[Any], root: Mapping[str, Any]) -> None:
        self._root = root
        self._subschemas = [each for schema in schemas for each in subschemas(schema, root)]
        self._fields: dict[str, Shape] = {}
        self._item: Shape | None = None

    def field(self, name: str) -> "Shape":
        """Return the shape of an object's field."""
        if name not in self._fields:
            found = [
                schema.get("properties", {}).get(name, schema.get("additionalProperties"))
                for schema in self._subschemas
            ]
            self._fields[name] = Shape(found, self._root)
        return self._fields[name]

    @property
    def item(self) -> "Shape":
        """The shape of a list's items."""
        if self._item is None:
            self._item = Shape([schema.get("items") for schema in self._subschemas], self._root)
        return self._item

    @property
    def names(self) -> list[str]:
        """The names of an object's fields."""
        names = (name for schema in self._subschemas for name in schema.get("properties", ()))
        return list(dict.fromkeys(names))

    def required(self, present: Mapping[str, Any]) -> list[str]:
        """Return the fields that an object must have. Of a union, its nearest member decides."""
        members = [each for each in self._subschemas if "properties" in each or "required" in each]
        if len(members) > 1 and self.keyword("anyOf", "oneOf"):
            members = [max(members, key=lambda member: _nearness(member, present))]
        return [name for member in members for name in member.get("required", ())]

    def keyword(self, *keywords: str) -> Any:
        """Return the first value that is given for any of some keywords, or `None`."""
        for schema in self._subschemas:
            for keyword in keywords:
                if value := schema.get(keyword):
                    return value
        return None

    @property
    def types(self) -> set[str]:
        """The JSON types that are named."""
        types: set[str] = set()
        for schema in self._subschemas:
            named = schema.get("type", [])
            types.update([named] if isinstance(named, str) else named)
        return types

    @property
    def takes_null(self) -> bool:
        """Whether the value may be null."""
        if self.keyword("nullable"):  # As OpenAPI writes it.
            return True
        if "null" in self.types:
            return True
        if any(None in schema.get("enum", ()) for schema in self._subschemas):
            return True
        # A schema that says nothing takes anything.
        return not (self.types or self.keyword("enum", "const", "properties", "items"))


def subschemas(
    schema: Any, root: Any, open_refs: tuple[str, ...] = ()
) -> Iterator[Mapping[str, Any]]:
    """Yield a schema, the members of its unions and the targets of its references, depth first."""
    if not isinstance(schema, Mapping):
        return
    yield schema
    for keyword in BRANCHES:
        for branch in schema.get(keyword, ()):
            yield from subschemas(branch, root, open_refs)
    ref = schema.get("$ref")
    if isinstance(ref, str) and ref not in open_refs:
        yield from subschemas(referred_to(ref, root), root, (*open_refs, ref))


def _nearness(member: Mapping[str, Any], present: Mapping[str, Any]) -> tuple[int, int, int]:
    """Rank a union's member: by its matching tags, its matching fields, and those it lacks."""
    fields = member.get("properties", {})
    matching_tags = sum(
        isinstance(field, Mapping) and "const" in field and field["const"] == present.get(name)
        for name, field in fields.items()
    )
    matching_fields = sum(name in fields for name in present)
    lacking = sum(name not in present for name in member.get("required", ()))
    return matching_tags, matching_fields, -lacking
