"""`add_citations`: core's claims as LangChain's standard annotations."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, AnyMessage, BaseMessage

from interfaze_core import InvalidInputError

from .inbound import PROVIDER

if TYPE_CHECKING:
    from interfaze_core.results import Claim, Match

MessageT = TypeVar("MessageT", bound=AIMessage)
JsonBlock = dict[str, Any]
UNVERIFIED = "unverified"


def add_citations(message: MessageT, sources: object) -> MessageT:
    """Return a copy of any model's message, with a `citation` annotation for each quote.

    They are on the text blocks of `.content_blocks`, and `response_metadata["unverified"]` lists
    the figures that no source bears out. It sends nothing. The `.content` of another provider's
    message becomes standard blocks, since LangChain has no other place for its annotations.

    Args:
        message: An answer. It is left as it is.
        sources: Documents, messages, an agent's state, or anything else that
            `interfaze_core.results.cite` takes.
    """
    # Imported here, so that a program that only chats starts no slower.
    from interfaze_core.results import cite

    if not isinstance(message, AIMessage):
        raise InvalidInputError(
            f"Give an AIMessage, not a {type(message).__name__}. "
            "For text, use interfaze_core.results.cite."
        )
    sources = list(sources) if isinstance(sources, Iterator) else sources
    blocks = _standard_blocks(message)
    claims = cite("".join(block["text"] for block in blocks if block["type"] == "text"), sources)
    titles = dict(_titles(sources))

    metadata = {**message.response_metadata, UNVERIFIED: _unverified_figures(claims)}
    update: dict[str, Any] = {"response_metadata": metadata}
    was_cited = UNVERIFIED in message.response_metadata
    if metadata.get("model_provider") == PROVIDER and isinstance(message.content, str):
        annotations = list(_annotations(claims, 0, len(message.content), titles))
        update["additional_kwargs"] = _with_annotations(message.additional_kwargs, annotations)
    elif was_cited or any(claim.matches for claim in claims):
        update["content"] = list(_annotated(blocks, claims, titles))
        metadata["output_version"] = "v1"
    return message.model_copy(update=update)


def without_citations(message: AnyMessage) -> AnyMessage:
    """Return a message fit to send again. Some providers would take our annotations for theirs."""
    if UNVERIFIED not in message.response_metadata or isinstance(message.content, str):
        return message
    content = [_without_ours(b) if isinstance(b, dict) else b for b in message.content]
    if any(isinstance(b, dict) and not _is_plain(b) for b in content):
        return message.model_copy(update={"content": content})
    # It was a string, and some servers take nothing else from the assistant.
    metadata = {k: v for k, v in message.response_metadata.items() if k != "output_version"}
    return message.model_copy(update={"content": str(message.text), "response_metadata": metadata})


def _standard_blocks(message: AIMessage) -> list[JsonBlock]:
    """Return a message's blocks, without the annotations of an earlier `add_citations`."""
    blocks = [_without_ours(dict(block)) for block in message.content_blocks]
    if not any(block["type"] == "tool_call" for block in blocks):
        blocks += map(dict, message.tool_calls)  # Not every provider's translation has them.
    return blocks


def _unverified_figures(claims: list["Claim"]) -> list[str]:
    figures = (figure for claim in claims for figure in claim.unverified)
    return list(dict.fromkeys(figures))


def _with_annotations(extras: dict[str, Any], annotations: list[JsonBlock]) -> dict[str, Any]:
    """Return our own message's `additional_kwargs`, from which `blocks.py` shows annotations."""
    extras = {key: value for key, value in extras.items() if key != "citations"}
    if annotations:
        extras["citations"] = annotations
    return extras


def _is_plain(block: JsonBlock) -> bool:
    """Whether it holds nothing beyond the message's `text` and `tool_calls`."""
    return block.keys() == {"type", "text"} or block.get("type") == "tool_call"


def _without_ours(block: JsonBlock) -> JsonBlock:
    if not block.get("annotations"):
        return block
    others = [one for one in block["annotations"] if "source" not in one.get("extras", {})]
    rest = {key: value for key, value in block.items() if key != "annotations"}
    return rest | {"annotations": others} if others else rest


def _annotated(
    blocks: list[JsonBlock], claims: list["Claim"], titles: Mapping[str, str]
) -> Iterator[JsonBlock]:
    start = 0
    for block in blocks:
        end = start + len(block["text"]) if block["type"] == "text" else start
        found = list(_annotations(claims, start, end, titles))
        if found:
            block = block | {"annotations": [*block.get("annotations", ()), *found]}
        yield block
        start = end


def _annotations(
    claims: list["Claim"], start: int, end: int, titles: Mapping[str, str]
) -> Iterator[JsonBlock]:
    """Yield those of the block that has this span of the answer. Their indexes are within it."""
    for claim in claims:
        first = max(claim.start, start) - start
        last = min(claim.end, end) - start
        if first >= last:
            continue  # The claim lies in another block.
        span = {"start_index": first, "end_index": last}
        for match in claim.matches:
            yield {"type": "citation", **span, **_described(match, titles)}


def _described(match: "Match", titles: Mapping[str, str]) -> JsonBlock:
    source = match.source or ""
    named = {
        "cited_text": match.text,
        "title": titles.get(source, source),
        "url": source if source.lower().startswith(("http://", "https://")) else None,
    }
    place = {
        "page": match.page,
        "boxes": [list(box.rect) for box in match.boxes] or None,
        "page_size": list(match.page_size) if match.page_size else None,
        "start_seconds": match.start,
        "end_seconds": match.end,
    }
    extras = {"source": match.source} | {k: v for k, v in place.items() if v is not None}
    return {key: value for key, value in named.items() if value} | {"extras": extras}


def _titles(sources: Any) -> Iterator[tuple[str, str]]:
    """Yield the name and the title of each source that has both."""
    if isinstance(sources, list | tuple):
        for source in sources:
            yield from _titles(source)
    elif isinstance(sources, Document):
        yield from _document_title(sources.metadata)
    elif isinstance(sources, Mapping) and "messages" in sources:  # An agent's state.
        yield from _titles(sources["messages"])
    elif isinstance(sources, Mapping) and "page_content" in sources:  # A document's dump.
        yield from _document_title(sources.get("metadata") or {})
    elif isinstance(sources, BaseMessage | Mapping):
        yield from _message_titles(sources)


def _document_title(metadata: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if metadata.get("source") and metadata.get("title"):
        yield str(metadata["source"]), str(metadata["title"])


def _message_titles(message: BaseMessage | Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    from interfaze_core.results import web_sources

    yield from _titles(getattr(message, "artifact", None))
    for hit in web_sources(message):
        if hit.title:
            yield hit.url, hit.title
