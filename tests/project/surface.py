"""Describes a module's public names, in the form of the files in `public/`.

`python -m tests.project.surface <module> [<name> ...]` prints the lines to add to its file.
"""

import dataclasses
import importlib
import inspect
import sys
from functools import cached_property
from inspect import Parameter

from pydantic import BaseModel

OURS = ("interfaze_core", "langchain_interfaze")
PYDANTICS = ("model_config", "model_post_init")
# What a client hands out has no name of its own, so it is described by the way to it.
CLIENT_PARTS = ("chat.completions", "models", "tasks")


def is_ours(cls):
    return cls.__module__.startswith(OURS) or ".interfaze" in cls.__module__


def members(cls):
    """Return the public fields, properties and methods that our own classes give a class."""
    own = [base for base in cls.__mro__ if is_ours(base)]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    return sorted(name for name in names if not name.startswith("_") and name not in PYDANTICS)


def arguments(target):
    """Return a signature with no types, and with `...` for each default that is not plain."""
    is_a_model = isinstance(target, type) and issubclass(target, BaseModel)
    if is_a_model:
        # openai's models are built at first use, and until then show their parent's signature.
        target.model_rebuild()
    try:
        given = list(inspect.signature(target).parameters.values())
    except ValueError:
        return inspect.Signature()
    if is_a_model:
        of_the_framework = set(target.model_fields) - set(members(target))
        given = [parameter for parameter in given if parameter.name not in of_the_framework]
    return inspect.Signature(
        [p.replace(annotation=p.empty, default=_plain(p.default)) for p in given]
    )


def _plain(default):
    is_plain = default is Parameter.empty or type(default) in (type(None), bool, int, float, str)
    return default if is_plain else ...


def describe(path, value):
    """Yield the path of a value and of each of its members, with its arguments if it has any."""
    is_class = isinstance(value, type) and is_ours(value)
    yield path, value if is_class or inspect.isfunction(value) else None
    if is_class:
        yield from _members(path, value)
    if is_class and hasattr(value, "with_options"):
        client = value(base_url="http://localhost/v1")  # It sends nothing.
        for part in CLIENT_PARTS:
            found = client
            for name in part.split("."):
                found = getattr(found, name)
            yield from _members(f"{path}.{part}", type(found))


def _members(path, cls):
    fields = {f.name for f in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else ()
    for name in members(cls):
        member = inspect.getattr_static(cls, name, None)
        is_data = name in fields or isinstance(member, property | cached_property)
        is_method = not is_data and inspect.isroutine(member)
        yield f"{path}.{name}", getattr(cls, name) if is_method else None


def surface(module):
    """Return each public path of a module, with the function or class that can be called there."""
    module = importlib.import_module(module)
    return {
        path: target
        for name in sorted(module.__all__)
        for path, target in describe(name, getattr(module, name))
    }


def is_async(target):
    target = inspect.unwrap(target)
    return inspect.iscoroutinefunction(target) or inspect.isasyncgenfunction(target)


def line(path, target):
    if target is None:
        return path
    text = str(arguments(target)).replace("=Ellipsis", "=...")
    return f"{'async ' if is_async(target) else ''}{path}{text}"


if __name__ == "__main__":
    for path, target in surface(sys.argv[1]).items():
        if not sys.argv[2:] or path.partition(".")[0] in sys.argv[2:]:
            print(line(path, target))
