"""A way to the extras of calls that an engine or an agent makes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from interfaze_core import Reply

open_captures: ContextVar[tuple[list[Reply], ...]] = ContextVar("interfaze_captures", default=())


@contextmanager
def capture() -> Iterator[list[Reply]]:
    """Collect one `Reply` for each LLM call that is made inside the block, as it finishes.

    The block follows async tasks and LlamaIndex's own threads, and sees no other request's calls.
    A streaming query engine calls the LLM when it is first iterated, so iterate inside the block.

    ```python
    with capture() as replies:
        engine.query("What is the rent?")
    print(replies[-1].reasoning, replies[-1].precontext, replies[-1].usage)
    ```
    """
    replies: list[Reply] = []
    token = open_captures.set((*open_captures.get(), replies))
    try:
        yield replies
    finally:
        open_captures.reset(token)
