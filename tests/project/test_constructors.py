"""Every constructor shows its arguments to type checkers, and refuses bad ones alike."""

import inspect
import pickle
import typing
import warnings
from functools import partial
from unittest.mock import MagicMock

import pydantic
import pytest
from llama_index.llms.interfaze import Interfaze as LLM
from llama_index.llms.interfaze import _settings as llm_settings
from llama_index.readers.interfaze import InterfazeReader
from llama_index.readers.interfaze._reader import ReaderOptions
from llama_index.retrievers.interfaze import InterfazeSearchRetriever as IndexRetriever
from llama_index.retrievers.interfaze._retriever import SearchSettings
from llama_index.tools.interfaze import InterfazeToolSpec
from llama_index.tools.interfaze._spec import ToolSettings

import interfaze_core as core
import langchain_interfaze as lc
from interfaze_core import documents

CONSTRUCTORS = {
    "Settings": core.Settings,
    "Interfaze": core.Interfaze,
    "AsyncInterfaze": core.AsyncInterfaze,
    "with_options": lambda **given: core.Interfaze().with_options(**given),
    "Loader": documents.Loader,
    "WebSearch": documents.WebSearch,
    "Toolbox": documents.Toolbox,
    "ChatInterfaze": lc.ChatInterfaze,
    "InterfazeLoader": partial(lc.InterfazeLoader, "scans"),
    "langchain retriever": lc.InterfazeSearchRetriever,
    "InterfazeToolkit": lc.InterfazeToolkit,
    "LLM": LLM,
    "InterfazeReader": InterfazeReader,
    "llamaindex retriever": IndexRetriever,
    "InterfazeToolSpec": InterfazeToolSpec,
}
each_constructor = pytest.mark.parametrize("make", CONSTRUCTORS.values(), ids=CONSTRUCTORS)


def keywords(function):
    """Return the names that a function spells out, with those of its `Unpack[...]`."""
    *named, rest = list(inspect.signature(function).parameters.values())[1:]
    (options,) = typing.get_args(rest.annotation)
    return {parameter.name for parameter in named} | set(options.__annotations__)


def accepted(model):
    return {*model.model_fields, *model._aliases}


def test_the_typed_arguments_are_the_fields():
    assert set(core.SettingsOptions.__annotations__) == accepted(core.Settings)
    assert set(documents.LoaderOptions.__annotations__) == accepted(documents.Loader)
    assert set(ReaderOptions.__annotations__) == accepted(InterfazeReader)
    assert keywords(lc.InterfazeLoader.__init__) == accepted(lc.InterfazeLoader)
    assert keywords(IndexRetriever.__init__) == accepted(SearchSettings) | {"callback_manager"}
    assert keywords(InterfazeToolSpec.__init__) == accepted(ToolSettings)
    of_openai = {*llm_settings._NEEDLESS, *llm_settings._MEANINGLESS, *llm_settings._CLIENTS}
    assert keywords(LLM.__init__) == accepted(LLM) | of_openai
    of_the_sdk = {"organization", "project", "webhook_secret", "websocket_base_url"}
    assert keywords(core.Interfaze.__init__) == accepted(core.Settings) | of_the_sdk


@each_constructor
def test_a_value_out_of_range_is_our_error_and_pydantics(fake, make):
    with pytest.raises(core.InvalidInputError) as caught:
        make(max_retries=-1)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, core.InvalidInputError)
        assert isinstance(error, pydantic.ValidationError)
        assert "max_retries\n  Input should be greater than or equal to 0" in str(error)
        (problem,) = error.errors()
        assert (problem["type"], problem["input"]) == ("greater_than_equal", -1)
        assert (problem["loc"], problem["ctx"]) == (("max_retries",), {"ge": 0})


@each_constructor
@pytest.mark.parametrize("bad", [{"default_headers": "SECRET"}, {"proxy": ["SECRET"]}])
def test_the_error_holds_no_secret(fake, make, bad):
    with pytest.raises(core.InvalidInputError) as caught:
        make(api_key="SECRET", **bad)
    error = caught.value
    assert "SECRET" not in repr([str(error), error, error.errors(), pickle.dumps(error)])
    assert error.__context__ is None


NAMES = sorted(
    keywords(LLM.__init__)
    | keywords(core.Interfaze.with_options)
    | accepted(lc.ChatInterfaze)
    | accepted(InterfazeReader)
    | {"k", "max_chars", "fs", "reasoning", "extra_headers", "extra_query", "misspelt"}
)
ODD = (-1, "odd", ["odd"], {"extra_body": 1, "extra_headers": 1, "effort": 1}, object())


@each_constructor
def test_no_odd_value_raises_another_error(fake, make):
    warnings.simplefilter("ignore")
    others = {}
    for name in NAMES:
        for value in ODD:
            try:
                make(**{name: value})
            except core.InterfazeError:
                pass
            except Exception as error:
                others[name] = error
    assert others == {}


@pytest.mark.parametrize("make", [lc.ChatInterfaze, LLM, core.Interfaze])
def test_a_warning_names_the_line_that_made_the_object(fake, make):
    ignored = {"logprobs": True} if make is LLM else {"organization": "org"}
    with pytest.warns(UserWarning, match="no meaning") as caught:
        make(**ignored)
    assert [warning.filename for warning in caught] == [__file__]


def test_arguments_that_release_0_1_took_are_still_taken(fake):
    manager = MagicMock()
    assert IndexRetriever(callback_manager=manager).callback_manager is manager
    with pytest.warns(UserWarning, match="not a setting"):
        model = lc.ChatInterfaze(admin_key=None)
    model.invoke("Hi")
    assert "admin_key" not in fake.requests[0].body
