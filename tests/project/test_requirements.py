"""A library declares what it imports, and does not count on another package to bring it."""

import ast
import re
import sys
from importlib.metadata import packages_distributions

import pytest

from tests.project.requirements import LIBRARIES, name_of, project, requirements

NOT_OURS_TO_INSTALL = {
    # The installed openai brings the one that it is built on, and we use that one.
    "httpx",
    "httpx2",
    # Only pytest itself loads our plugin.
    "pytest",
}


def imported_by(node):
    match node:
        case ast.Import(names=names):
            return [alias.name for alias in names]
        case ast.ImportFrom(module=module, level=0):
            return [module]
        case ast.Call(
            func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"),
            args=[ast.Constant(value=module)],
        ):
            return [module]
    return []


def imports_of(library):
    trees = [ast.parse(file.read_bytes()) for file in library.glob("src/**/*.py")]
    modules = [module for tree in trees for node in ast.walk(tree) for module in imported_by(node)]
    return {module.partition(".")[0] for module in modules} - sys.stdlib_module_names


def normalized(names):
    return {re.sub(r"[-_.]+", "-", name).lower() for name in names}


@pytest.mark.parametrize("library", LIBRARIES, ids=lambda library: library.name)
def test_every_import_is_declared(library):
    declared = normalized([project(library)["name"], *map(name_of, requirements(library))])
    providers = packages_distributions()
    imports = imports_of(library) - NOT_OURS_TO_INSTALL
    assert "pydantic" in imports
    # An editable install does not list its modules, so ours are found by their names.
    undeclared = [
        module for module in imports if not declared & normalized(providers.get(module, [module]))
    ]
    assert undeclared == []
