"""The script for the stand-in, and the process in which its engines run."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from typing import Self

from interfaze_core.testing import FakeError, FakeReply, FakeRequest


class Engines:
    """Use it as `with Engines() as engines, FakeInterfaze(engines) as fake`.

    Requests are answered one at a time, in another process: PDFium is not thread-safe, and the
    client may be using it in this one. So a program needs its `if __name__ == "__main__"`.
    """

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._worker = ProcessPoolExecutor(1, context, initializer=_start_worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._worker.shutdown(cancel_futures=True)

    def __call__(self, request: FakeRequest) -> FakeReply | FakeError:
        """Answer a request."""
        return self._worker.submit(_answer, request).result()


def _start_worker() -> None:
    # Ctrl-C should end it at once, also in the middle of an engine's native code.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    multiprocessing.parent_process().join()
    os._exit(1)


def _answer(request: FakeRequest) -> FakeReply | FakeError:
    from .routing import answer  # Only the worker imports the engines' libraries.

    return answer(request)
