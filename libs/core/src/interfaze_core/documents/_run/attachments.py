"""What the run stage needs to know of the files in a request."""

from ..._media.attachment import Attachment
from ..._tasks.requests import TaskRequest


def size_of(request: object) -> int:
    """Return how many bytes of files a request holds."""
    return sum(len(source) for source in _sources(request) if isinstance(source, bytes))


def _sources(request: object) -> list[object]:
    content = request.content if isinstance(request, TaskRequest) else ()
    return [item.source for item in content if isinstance(item, Attachment)]
