"""Each import package says which version of its library it is."""

import importlib
import tomllib
from pathlib import Path

import pytest

LIBS = Path(__file__).parents[2] / "libs"


@pytest.mark.parametrize(
    ("package", "library"),
    [
        ("interfaze_core", "core"),
        ("langchain_interfaze", "langchain-interfaze"),
        ("llama_index.llms.interfaze", "llama-index-interfaze"),
        ("llama_index.readers.interfaze", "llama-index-interfaze"),
        ("llama_index.retrievers.interfaze", "llama-index-interfaze"),
        ("llama_index.tools.interfaze", "llama-index-interfaze"),
    ],
)
def test_the_version_is_that_of_the_library(package, library):
    project = tomllib.loads((LIBS / library / "pyproject.toml").read_text())["project"]
    assert importlib.import_module(package).__version__ == project["version"]
