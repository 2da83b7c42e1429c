"""The rules of docs/development.md on what may import what."""

import ast
from pathlib import Path

import pytest

LIBS = Path(__file__).parents[2] / "libs"
CORE = "core/src/interfaze_core"
IO = ("httpx", "socket", "asyncio", "openai", "interfaze_core._transport")


def imported(folder):
    """Return the full name of everything that a folder's modules import."""
    names = set()
    for file in (LIBS / folder).rglob("*.py"):
        package = file.relative_to(LIBS).parts[2:-1]
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                base = package[: len(package) + 1 - node.level] if node.level else ()
                module = ".".join(filter(None, (*base, node.module)))
                names |= {f"{module}.{alias.name}" for alias in node.names}
    assert names
    return names


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        (CORE, ("langchain", "llama_index")),
        (f"{CORE}/_reply", IO),
        (f"{CORE}/testing", ("interfaze_core._", "interfaze_core.documents", "openai")),
        ("langchain-interfaze/src", ("llama_index", "interfaze_core._", "interfaze_core.testing")),
        ("llama-index-interfaze/src", ("langchain", "interfaze_core._", "interfaze_core.testing")),
    ],
)
def test_a_layer_keeps_to_itself(folder, forbidden):
    assert [name for name in imported(folder) if name.startswith(forbidden)] == []


@pytest.mark.parametrize("folder", [path.name for path in LIBS.iterdir()])
def test_no_private_name_of_another_library_is_imported(folder):
    own = tuple(imported_name(path) for path in (LIBS / folder / "src").rglob("__init__.py"))
    others = [name for name in imported(f"{folder}/src") if not name.startswith(own)]
    assert [name for name in others if "._" in name] == []


def imported_name(init):
    return ".".join(init.relative_to(LIBS).parts[2:-1]) + "."
