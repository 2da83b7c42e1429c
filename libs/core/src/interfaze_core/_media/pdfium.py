"""The one way into pdfium, which crashes if two threads use it at once."""

import atexit
import ctypes
import functools
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from .._errors import InterfazeError
from .._extras import needing
from .._forks import lock_that_a_fork_waits_for

# A child must not inherit the lock, or pdfium's state, from the middle of a call.
_lock = lock_that_a_fork_waits_for()
_is_exiting = False


@contextmanager
def opened_pdf(pdf: bytes | IO[bytes], feature: str, password: str | None = None) -> Iterator[Any]:
    """Give a `pypdfium2.PdfDocument`, and keep other threads out of pdfium meanwhile.

    Close each page and bitmap inside the block, or the garbage collector may do so in any thread.
    `feature` is what to name if the extra is missing.
    """
    with needing("pdf", feature):
        import pypdfium2

    _register_exit_handler()
    with _lock:
        stop_if_exiting()
        document = pypdfium2.PdfDocument(pdf, password=password)
        try:
            yield document
        finally:
            document.close()


@functools.cache
def unchecked(name: str) -> Any:
    """Return a function of `pypdfium2.raw` that takes only integers, handles and `byref`s.

    ctypes spends up to four fifths of a call on checking its arguments, and a page takes thousands.
    """
    from pypdfium2 import raw

    checked = getattr(raw, name)
    function: Any = ctypes.cast(checked, ctypes.CFUNCTYPE(checked.restype))
    function.argtypes = None
    return function


def stop_if_exiting() -> None:
    """Call this between pages, so that the program's exit waits for one page at most."""
    if _is_exiting:
        raise InterfazeError("The program is ending.")


def _shut_down() -> None:
    """Wait for the thread that is in pdfium, and let no other in.

    At exit, pypdfium2 frees all that it has, even what a daemon thread is using.
    """
    global _is_exiting
    _is_exiting = True
    with _lock:
        pass


@functools.cache
def _register_exit_handler() -> None:
    """Have `_shut_down` run before the exit handler of pypdfium2, which is imported by now."""
    atexit.register(_shut_down)  # The last one to be registered runs first.
    # If the exit began during the import, it is too late for a handler.
    if not any(thread.is_alive() and not thread.daemon for thread in threading.enumerate()):
        _shut_down()


# Finalizers also close pages at exit. Making one now has them all run after the handler above.
weakref.finalize(_lock, _shut_down)
