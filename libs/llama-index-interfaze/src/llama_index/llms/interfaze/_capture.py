"""A way to the extras of calls that an engine or an agent makes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from interfaze_core import Reply


@dataclass(slots=True)
class _Capture:
    replies: list[Reply] | None
    """`None` once the block has ended."""


_captures: ContextVar[tuple[_Capture, ...]] = ContextVar("interfaze_captures", default=())


def open_captures() -> list[list[Reply]]:
    """Return the lists that a call made now must add its reply to."""
    return [replies for block in _captures.get() if (replies := block.replies) is not None]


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
    block = _Capture(replies)
    _captures.set((*(other for other in _captures.get() if other.replies is not None), block))
    try:
        yield replies
    finally:
        # Not a reset: in a generator, a block may end out of order or in another context.
        block.replies = None
