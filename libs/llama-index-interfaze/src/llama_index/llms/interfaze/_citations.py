"""An answer's sources, in LlamaIndex's own type."""

import math
from typing import TYPE_CHECKING, Any

from llama_index.core.base.llms.types import CitationBlock, TextBlock
from llama_index.core.base.response.schema import AsyncStreamingResponse, StreamingResponse

from interfaze_core import InvalidInputError

if TYPE_CHECKING:
    from interfaze_core.results import Claim, Match

_SIDES = ("left", "top", "right", "bottom")


def citations(reply: object) -> list[CitationBlock]:
    """Return the sources of an answer. It sends nothing.

    Of an engine's response, from any LLM, that is a block for each quote that `cite` finds in its
    source nodes. Of a reply, it is a block for each web page that the service's searches found.
    They are not on the message, since memory would store them and send them with every turn.

    Args:
        reply: A query engine's or a chat engine's response. Or an LLM's response, a stream's last
            chunk, an agent's output, or the replies from `capture`.
    """
    return _of_an_engine(reply) if hasattr(reply, "source_nodes") else _of_the_web(reply)


def _of_the_web(reply: object) -> list[CitationBlock]:
    from interfaze_core.results import web_sources

    return [
        CitationBlock(
            cited_content=TextBlock(text=hit.description or hit.text),
            source=hit.url,
            title=hit.title or hit.url,
            additional_location_info={},
        )
        for hit in web_sources(reply)
        if hit.url.lower().startswith(("http://", "https://"))
    ]


def _of_an_engine(response: Any) -> list[CitationBlock]:
    from interfaze_core.results import cite

    titles = {n.metadata.get("source"): n.metadata.get("title") for n in response.source_nodes}
    return [
        CitationBlock(
            cited_content=TextBlock(text=match.text),
            source=match.source or "",
            title=str(titles.get(match.source) or match.source or ""),
            additional_location_info=_location(claim, match),
        )
        for claim in cite(_answer_of(response), response)
        for match in claim.matches
    ]


def _answer_of(response: Any) -> str:
    if isinstance(response, StreamingResponse):
        answer = response.get_response().response  # This reads what is left of the stream.
    elif isinstance(response, AsyncStreamingResponse):
        answer = response.response_txt
    else:
        answer = response.response
    if not answer and hasattr(response, "print_response_stream"):
        raise InvalidInputError(
            "This stream has not kept its text. Read it to its end first, or give the text that "
            "you read to interfaze_core.results.cite(text, response)."
        )
    return answer if isinstance(answer, str) else ""


def _location(claim: "Claim", match: "Match") -> dict[str, int]:
    """LlamaIndex takes only whole numbers here, so each side of each box has a key."""
    width, height = match.page_size or (None, None)
    found = {
        "start_index": claim.start,
        "end_index": claim.end,
        "page": match.page,
        "page_width": width,
        "page_height": height,
        "start_seconds": None if match.start is None else math.floor(match.start),
        "end_seconds": None if match.end is None else math.ceil(match.end),
    }
    if match.box:
        found |= zip(_SIDES, match.box.rect, strict=True)
        found["boxes"] = len(match.boxes)
    for index, box in enumerate(match.boxes):
        found |= {f"box_{index}_{side}": at for side, at in zip(_SIDES, box.rect, strict=True)}
    return {key: round(value) for key, value in found.items() if value is not None}
