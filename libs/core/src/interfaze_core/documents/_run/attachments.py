"""What the run stage needs to know of the files and URLs in a request."""

import re

from ..._media.attachment import Attachment
from ..._tasks.requests import TaskRequest


def size_of(request: object) -> int:
    """Return how many bytes of files a request holds."""
    return sum(len(source) for source in _sources(request) if isinstance(source, bytes))


def urls_in(request: object) -> list[str]:
    """Return the URLs that a request gives the service: as files, or in its text."""
    texts = (source for source in _sources(request) if isinstance(source, str))
    return [url for text in texts for url in re.findall(r"(?i)https?://\S+", text)]


def _sources(request: object) -> list[object]:
    content = request.content if isinstance(request, TaskRequest) else []
    items = [content] if isinstance(content, str) else content
    return [item.source if isinstance(item, Attachment) else item for item in items]
