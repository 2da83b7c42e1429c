"""LangChain's own suites for tools and retrievers."""

import pytest
from langchain_tests.integration_tests import RetrieversIntegrationTests, ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests

from langchain_interfaze import InterfazeSearchRetriever, InterfazeToolkit
from tests.documents.service import hit, ran

NAMES = [tool.name for tool in InterfazeToolkit(base_url="http://127.0.0.1:1").get_tools()]
EXAMPLES = {"url": "https://example.com/a", "query": "rent", "text": "Hello", "to": "fr"}


class EachTool:
    @pytest.fixture(autouse=True, params=NAMES)
    def _choose(self, request, fake):
        self.chosen = next(t for t in InterfazeToolkit().get_tools() if t.name == request.param)

    @property
    def tool_constructor(self):
        # pytest reads properties as it collects, before any fixture has run.
        return getattr(self, "chosen", None)

    @property
    def tool_invoke_params_example(self):
        return {name: value for name, value in EXAMPLES.items() if name in self.chosen.args}


class TestToolsUnit(EachTool, ToolsUnitTests):
    pass


class TestToolsIntegration(EachTool, ToolsIntegrationTests):
    pass


class TestRetriever(RetrieversIntegrationTests):
    @pytest.fixture(autouse=True)
    def _hits(self, fake):
        fake.script(lambda _: ran("web_search", [hit(number) for number in range(5)]))

    @property
    def retriever_constructor(self):
        return InterfazeSearchRetriever

    @property
    def retriever_query_example(self):
        return "rent"
