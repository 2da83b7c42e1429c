"""`InterfazeSearchRetriever`."""

from collections.abc import Mapping
from typing import Any, ClassVar, Unpack, cast

from llama_index.core.callbacks import CallbackManager
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

from interfaze_core import InvalidInputError
from interfaze_core.documents import PacingOptions, Passage, WebSearch


class SearchOptions(PacingOptions, total=False):
    """The fields of `SearchSettings`, and its other names for them."""

    k: int
    similarity_top_k: int
    api_base: str | None


class SearchSettings(WebSearch):
    """Core's search, with LlamaIndex's names for two of its settings."""

    _aliases: ClassVar[Mapping[str, str]] = {"api_base": "base_url", "similarity_top_k": "k"}

    def __reduce__(self) -> tuple[Any, ...]:
        # As the public class: only the constructor needs the other names.
        return object.__new__, (WebSearch,), self.__getstate__()


class InterfazeSearchRetriever(BaseRetriever):
    """Searches the web: a node for each hit, scored 1, 1/2, 1/3 and so on by its rank.

    ```python
    nodes = InterfazeSearchRetriever(k=3).retrieve("notice period for a lease")
    ```

    Args:
        callback_manager: As for any retriever.
        options: `k`, the most hits to return, and any settings.
    """

    __module__ = "llama_index.retrievers.interfaze"  # The path that pickles name.

    def __init__(
        self, *, callback_manager: CallbackManager | None = None, **options: Unpack[SearchOptions]
    ) -> None:
        if callback_manager and not hasattr(callback_manager, "as_trace"):
            raise InvalidInputError("callback_manager must be a CallbackManager.")
        super().__init__(callback_manager=callback_manager)
        self._search = SearchSettings(**cast(Any, options))

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return _to_nodes(self._search.search(query_bundle.query_str))

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return _to_nodes(await self._search.asearch(query_bundle.query_str))


def _to_nodes(hits: list[Passage]) -> list[NodeWithScore]:
    return [
        NodeWithScore(
            node=TextNode(id_=hit.id, text=hit.text, metadata=hit.metadata), score=1 / rank
        )
        for rank, hit in enumerate(hits, 1)
    ]
