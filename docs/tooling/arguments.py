"""A Griffe extension that shows the arguments which a class's source does not spell out.

They are the fields of a Pydantic model, inherited ones too, and the keys behind `**options:
Unpack[...]`. A key means what the field of the same name does, so each has one docstring.
"""

from collections.abc import Iterator
from typing import Any

import griffe

CORE = "interfaze_core"
SETTINGS = f"{CORE}._settings.Settings"


class Arguments(griffe.Extension):
    """Turns those fields and keys into a table, and the shared settings into a list of links."""

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        """Rewrite each class. Core is loaded first, so an adapter finds its bases."""
        self._shared = _declared(pkg.modules_collection[SETTINGS])
        for setting in self._shared.values():
            setting.value = _default(setting)
        self._fields: dict[str, griffe.Attribute] = {}
        classes = list(_classes(pkg))
        for cls in filter(_is_settings, [*classes, *_classes(pkg.modules_collection[CORE])]):
            self._fields = _declared(cls) | self._fields
        for cls in classes:
            if cls.path != SETTINGS and (arguments := self._arguments(cls)):
                self._describe(cls, arguments)

    def _arguments(self, cls: griffe.Class) -> dict[str, griffe.Attribute]:
        if _is_settings(cls) or _is_typed_dict(cls):
            return _declared(cls)
        init = cls.all_members.get("__init__")
        for parameter in init.parameters if init else ():
            if str(parameter.annotation).startswith("Unpack["):
                return _declared(cls.modules_collection[parameter.annotation.slice.canonical_path])
        return {}

    def _describe(self, cls: griffe.Class, arguments: dict[str, griffe.Attribute]) -> None:
        cls.docstring = cls.docstring or griffe.Docstring("", parent=cls)
        sections = cls.docstring.parse("google", warnings=False)
        described = {
            parameter.name
            for section in sections
            if section.kind is griffe.DocstringSectionKind.parameters
            for parameter in section.value
        }
        rows, shared, rest = [], [], []
        for name, argument in arguments.items():
            field = argument if argument.docstring else self._fields.get(name)
            if name in self._shared and (not argument.docstring or field.parent.path == SETTINGS):
                shared.append(f"[`{name}`][interfaze_core.Settings.{name}]")
            elif name not in described and field and field.docstring:
                rows.append(_row(name, argument, field))
            elif name not in described:
                rest.append(f"`{name}`")
        if rows:
            sections.append(griffe.DocstringSectionParameters(rows, title="Options:"))
        for title, names in (
            ("Settings", shared),
            ("As in OpenAI's or the framework's own classes", rest),
        ):
            if names:
                sections.append(griffe.DocstringSectionText(f"**{title}:** {', '.join(names)}."))
        cls.docstring.parsed = sections


def _classes(module: griffe.Module) -> Iterator[griffe.Class]:
    for member in module.members.values():
        if not member.is_alias and member.is_module:
            yield from _classes(member)
        elif not member.is_alias and member.is_class:
            yield member


def _is_settings(cls: griffe.Class) -> bool:
    return any(base.path == SETTINGS for base in (cls, *cls.mro()))


def _is_typed_dict(cls: griffe.Class) -> bool:
    return any(str(base) == "TypedDict" for each in (cls, *cls.mro()) for base in each.bases)


def _declared(cls: griffe.Class) -> dict[str, griffe.Attribute]:
    """Return a class's public fields or keys, its own first."""
    fields: dict[str, griffe.Attribute] = {}
    for each in (cls, *cls.mro()):
        for name, member in each.members.items():
            is_field = member.is_attribute and member.annotation and "property" not in member.labels
            if is_field and "instance-attribute" in member.labels and not name.startswith("_"):
                fields.setdefault(name, member)
    return fields


def _row(
    name: str, argument: griffe.Attribute, field: griffe.Attribute
) -> griffe.DocstringParameter:
    return griffe.DocstringParameter(
        name,
        description=field.docstring.value,
        annotation=argument.annotation,
        value=_default(field),
    )


def _default(field: griffe.Attribute) -> str | griffe.Expr:
    """Return the value behind `Field(...)`, and behind the name of a constant."""
    default = field.value
    if isinstance(default, griffe.ExprCall) and str(default.function) == "Field":
        given = {key.name: key.value for key in default.arguments}
        default = (
            f"{given['default_factory']}()" if "default_factory" in given else given.get("default")
        )
    if isinstance(default, griffe.ExprName) and default.canonical_path.startswith(CORE):
        default = field.modules_collection[default.canonical_path].value
    return default or "None"
