"""`InterfazeSearchRetriever`."""

from typing import Any

from langchain_core.callbacks import (
    AsyncCallbackManagerForRetrieverRun,
    CallbackManagerForRetrieverRun,
)
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from interfaze_core.documents import WebSearch

from .._child_runs import achild_runs, child_runs
from .convert import model_errors, to_document


class InterfazeSearchRetriever(WebSearch, BaseRetriever):
    """Searches the web: a document for each hit, with its URL in `metadata["source"]`.

    ```python
    documents = InterfazeSearchRetriever(k=3).invoke("notice period for a lease")
    ```
    """

    __module__ = "langchain_interfaze"  # The path that pickles name.

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        with child_runs(run_manager.get_child()), model_errors():
            return [to_document(hit) for hit in self.search(query, **_own(kwargs))]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        async with achild_runs(run_manager.get_child()):
            with model_errors():
                return [to_document(hit) for hit in await self.asearch(query, **_own(kwargs))]


def _own(kwargs: dict[str, Any]) -> dict[str, Any]:
    # `invoke` reads `verbose`, and then passes it on.
    return {name: value for name, value in kwargs.items() if name != "verbose"}
