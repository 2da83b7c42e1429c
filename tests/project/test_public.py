"""Public names keep their members and arguments. Never take a line out of a file in `public/`."""

import importlib
import inspect
from inspect import Parameter
from pathlib import Path

import pytest

from tests.project.surface import arguments, is_async, surface
from tests.project.surface import line as surface_line

FILES = sorted((Path(__file__).parent / "public").glob("*.txt"))
BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
BY_NAME = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


def path_in(line):
    return line.removeprefix("async ").partition("(")[0]


def parsed(text):
    return inspect.signature(eval(f"lambda {text}: None"))


def breaks(old, new):
    """Yield each way in which a call that fitted the old signature may not fit the new one."""
    old, new = list(old.parameters.values()), list(new.parameters.values())
    old_kinds, new_kinds = ({p.kind for p in side} for side in (old, new))
    positional = [p for p in new if p.kind in BY_POSITION]
    named = {p.name: p for p in new if p.kind in BY_NAME}
    matched = set()
    for index, was in enumerate(old):
        if was.kind not in (*BY_POSITION, *BY_NAME):
            continue
        at_its_place = positional[index] if index < len(positional) else None
        now = at_its_place if was.kind in BY_POSITION else named.get(was.name)
        if now is None or (was.kind in BY_NAME and named.get(was.name) is not now):
            yield f"{was.name} is gone, or has moved"
            continue
        matched.add(now.name)
        if was.default not in (was.empty, now.default) and (
            was.default is not ... or now.default is now.empty
        ):
            yield f"{was.name} has another default"
    # `**kwargs` may become named arguments, and `*args` positional ones.
    was_open = Parameter.VAR_KEYWORD in old_kinds
    added = [p for p in new if p.kind in (*BY_POSITION, *BY_NAME) and p.name not in matched]
    for now in added:
        if now.default is now.empty and not {Parameter.VAR_POSITIONAL} & old_kinds:
            yield f"{now.name} is new, and required"
    if was_open and Parameter.VAR_KEYWORD not in new_kinds and not added:
        yield "it takes no more keywords"
    if Parameter.VAR_POSITIONAL in old_kinds - new_kinds and not added:
        yield "it takes no more positional arguments"


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_the_public_names_are_the_listed_ones(file):
    listed = {path_in(line).partition(".")[0] for line in file.read_text().splitlines()}
    assert set(importlib.import_module(file.stem).__all__) == listed


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_each_public_member_is_listed(file):
    listed = set(map(path_in, file.read_text().splitlines()))
    missing = [surface_line(*each) for each in surface(file.stem).items() if each[0] not in listed]
    assert not missing, f"Append to {file.name}:\n" + "\n".join(missing)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_members_and_arguments_only_grow(file):
    today, problems = surface(file.stem), []
    for line in file.read_text().splitlines():
        path = path_in(line)
        if path not in today or ("(" in line and today[path] is None):
            problems.append(f"{path} is gone")
        elif "(" in line:
            found = breaks(parsed(line.partition("(")[2][:-1]), arguments(today[path]))
            problems += [f"{path}: {problem}" for problem in found]
            if is_async(today[path]) != line.startswith("async "):
                problems.append(f"{path} changed between sync and async")
    assert problems == []


@pytest.mark.parametrize(
    ("old", "new", "is_break"),
    [
        ("a, b=1", "a, b=1, c=2, *, d=3", False),
        ("a, *, b", "a, b=1", False),
        ("a, **more", "a, *, b=1", False),
        ("a, /", "b", False),
        ("a, b=1", "a", True),
        ("a, b=1", "a, c=2, b=1", True),
        ("a, b=1", "a, *, b=1", True),
        ("a, b=1", "a, b=2", True),
        ("a, b=...", "a, b", True),
        ("a", "b", True),
        ("a", "a, /", True),
        ("a", "a, *, b", True),
        ("a, **more", "a", True),
        ("*many", "", True),
    ],
)
def test_a_break_is_told_from_growth(old, new, is_break):
    assert bool(list(breaks(parsed(old), parsed(new)))) == is_break
