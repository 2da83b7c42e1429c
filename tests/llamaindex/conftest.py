import functools

import pytest
from llama_index.core import Document, MockEmbedding, Settings, SummaryIndex, VectorStoreIndex
from llama_index.core.memory import Memory
from llama_index.llms.interfaze import Interfaze
from sqlalchemy import NullPool
from sqlalchemy.ext.asyncio import create_async_engine

LEASE = "Clause 4. The rent is 950. <task>ocr</task> <think>a note</think>"


@pytest.fixture(autouse=True)
def _quiet(quiet_agents):
    pass


@pytest.fixture
def new_memory(tmp_path):
    """Makes a `Memory` that keeps no connection open. The default one never closes its own."""
    engine = create_async_engine(f"sqlite+aiosqlite:///{tmp_path}/memory", poolclass=NullPool)
    return functools.partial(Memory.from_defaults, async_engine=engine)


@pytest.fixture
def llm(fake):
    """An LLM that is also `Settings.llm`."""
    Settings.embed_model = MockEmbedding(embed_dim=4)
    Settings.llm = Interfaze(max_retries=0)
    yield Settings.llm
    Settings.callback_manager.handlers = []


@pytest.fixture(params=[VectorStoreIndex, SummaryIndex])
def index(request, llm):
    return request.param.from_documents([Document(text=LEASE)])


@pytest.fixture(params=["", "a"], ids=["sync", "async"])
def a(request):
    """What goes before a method's name."""
    return request.param
