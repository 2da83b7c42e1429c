"""The one way into pdfium, which crashes if two threads use it at once."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from .._extras import needing

_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    # A child must not inherit the lock, or pdfium's state, from the middle of a call.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


@contextmanager
def opened_pdf(pdf: bytes | IO[bytes], feature: str, password: str | None = None) -> Iterator[Any]:
    """Give a `pypdfium2.PdfDocument`, and keep other threads out of pdfium meanwhile.

    Close each page and bitmap inside the block, or the garbage collector may do so in any thread.
    `feature` is what to name if the extra is missing.
    """
    with needing("pdf", feature):
        import pypdfium2

    with _lock:
        document = pypdfium2.PdfDocument(pdf, password=password)
        try:
            yield document
        finally:
            document.close()
