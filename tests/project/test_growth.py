"""Classes gain fields and move between private modules, and what users stored does not notice."""

import importlib
import pickle
import typing
from dataclasses import dataclass, field, is_dataclass

import pytest
from langchain_core.caches import InMemoryCache
from llama_index.llms.interfaze import Interfaze
from pydantic import Field, PrivateAttr

import interfaze_core as core
from interfaze_core import documents, results
from interfaze_core._pickling import opens_with_defaults
from langchain_interfaze import ChatInterfaze, InterfazeLoader
from langchain_interfaze._chat import settings as chat_settings
from tests.project.stored import STORED, opened

MODULES = sorted(file.stem for file in (STORED.parent / "public").glob("*.txt"))


def opened_as(name, cls):
    """Open a stored pickle as if its class had become `cls`, a subclass of it."""

    class Unpickler(pickle.Unpickler):
        def find_class(self, module, name):
            found = super().find_class(module, name)
            return cls if found is cls.__base__ else found

    with (STORED / f"{name}.pickle").open("rb") as file:
        return Unpickler(file).load()


@pytest.mark.parametrize(
    ("name", "cls"),
    [
        ("Settings", core.Settings),
        ("InterfazeLoader", InterfazeLoader),
        ("ChatInterfaze", ChatInterfaze),
        ("llamaindex_llm", Interfaze),
    ],
)
def test_new_settings_and_private_attributes_are_at_their_defaults(name, cls):
    class Grown(cls):
        pages: int = 7
        notes: list[str] = Field(default_factory=list)
        _seen: set[str] = PrivateAttr(default_factory=set)
        _tally: int = 3

    grown = opened_as(f"callers/{name}", Grown)
    assert (grown.pages, grown.notes, grown._seen, grown._tally) == (7, [], set(), 3)
    assert grown.model_copy(deep=True).zero_data_retention is True


def test_a_private_attribute_that_is_gone_does_no_harm(fake):
    class Older(core.Settings):
        _gone: int = 1

    settings = core.Settings.__new__(core.Settings)
    settings.__setstate__(Older().__getstate__())
    assert settings == core.Settings()


def test_a_stored_reader_keeps_its_failures():
    assert list(opened("callers/InterfazeReader").failures) == ["https://example.com/gone.pdf"]


@pytest.mark.parametrize(
    "cls",
    [
        *(core.Reply, core.Attachment, core.ModelInfo),
        *(documents.Passage, documents.ToolResult, results.Match, results.Page),
    ],
)
def test_new_fields_of_a_dataclass_are_at_their_defaults(cls):
    @opens_with_defaults
    @dataclass(frozen=True, slots=hasattr(cls, "__slots__"), kw_only=True)
    class Grown(cls):
        seconds_taken: int = 7
        notes: list[str] = field(default_factory=list)

    grown, old = opened_as(f"values/{cls.__name__}", Grown), opened(f"values/{cls.__name__}")
    assert (grown.seconds_taken, grown.notes) == (7, [])
    assert cls.__repr__(grown).partition("(")[2] == repr(old).partition("(")[2]


def test_a_public_dataclass_fills_in_what_a_pickle_lacks():
    reply = core.Reply.__new__(core.Reply)
    reply.__setstate__(["Rent", "Clause 4."])
    assert reply == core.Reply(text="Rent", reasoning="Clause 4.")


def test_a_new_setting_changes_the_cache_key_only_when_it_is_set(fake, monkeypatch):
    class Grown(ChatInterfaze):
        thorough: bool | None = False

    cache = InMemoryCache()
    ChatInterfaze(cache=cache, metadata={"lc_versions": {"other": "1"}}).invoke("Hi")
    monkeypatch.setattr(chat_settings, "ChatSettings", Grown)
    counts = []
    for thorough in (False, True, None):
        Grown(cache=cache, thorough=thorough).invoke("Hi")
        counts.append(len(fake.requests))
    assert counts == [1, 2, 3]


@pytest.mark.parametrize("name", MODULES)
def test_a_public_class_is_pickled_by_its_public_path_and_keeps_its_type_hints(name):
    module = importlib.import_module(name)
    for public in module.__all__:
        if isinstance(cls := getattr(module, public), type):
            assert pickle.dumps(cls, 0).startswith(f"c{name}\n{public}\n".encode())
            if is_dataclass(cls) or cls is core.InterfazeError:
                assert set(typing.get_type_hints(cls)) >= set(vars(cls).get("__annotations__", ()))
