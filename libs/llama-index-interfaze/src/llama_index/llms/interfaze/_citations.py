"""A reply's web sources, in LlamaIndex's own type."""

from llama_index.core.base.llms.types import CitationBlock, TextBlock


def citations(reply: object) -> list[CitationBlock]:
    """Return a block for each web page that the service's searches found.

    They are not on the message, since memory would store them and send them with every turn.

    Args:
        reply: A response, a stream's last chunk, an agent's output, or the replies from `capture`.
    """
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
