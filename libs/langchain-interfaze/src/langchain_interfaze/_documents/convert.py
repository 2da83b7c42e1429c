"""From core's passages and errors to LangChain's."""

from collections.abc import Iterator
from contextlib import contextmanager

from langchain_core.documents import Document

from interfaze_core import InterfazeError
from interfaze_core.documents import Passage

from .._errors import to_model_error


def to_document(passage: Passage) -> Document:
    """Return a passage as a document."""
    return Document(passage.text, id=passage.id, metadata=passage.metadata)


@contextmanager
def model_errors() -> Iterator[None]:
    """Raise core's errors as the `ModelError`s that retries and fallbacks know."""
    try:
        yield
    except InterfazeError as error:
        raise to_model_error(error, None) from error.__cause__
