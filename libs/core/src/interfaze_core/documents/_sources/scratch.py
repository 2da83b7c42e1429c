"""Temporary files. A failure to write one is never taken for a fault of what is written."""

import io
import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from .read_errors import is_out_of_space, temporary_file_error

# Many sources may wait for their turn at once, so only small ones are held in memory.
_KEPT_IN_MEMORY = 2**21


class ScratchFile(tempfile.SpooledTemporaryFile[bytes]):
    """A file that is in memory while it is small, and then on disk with no name."""

    def __init__(self, max_size: int = _KEPT_IN_MEMORY) -> None:
        super().__init__(max_size)

    def write(self, data: Any, /) -> int:
        """Write through, so that a failure shows here and not in a later read."""
        with _writing():
            written = super().write(data)
            self.flush()
        return written


class Spooled:
    """Content in a temporary file, which lasts as long as this object."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        with _writing():
            handle, self.path = tempfile.mkstemp(prefix="interfaze-")
        remove = weakref.finalize(self, _remove, self.path, os.getpid())
        try:
            with open(handle, "wb") as file:
                file.writelines(chunks)
        except BaseException as error:
            remove()
            # What gives the chunks may raise an `OSError` too.
            if is_out_of_space(error):
                raise temporary_file_error(error) from None
            raise

    def __reduce__(self) -> tuple[Any, ...]:
        # The file goes with this process, so a pickle holds the bytes themselves.
        return bytes, (Path(self.path).read_bytes(),)


def spool(chunks: Iterable[bytes]) -> bytes | Spooled:
    """Keep what can be read only once: in memory if it is small, and else on disk."""
    rest = iter(chunks)
    start = io.BytesIO()
    for chunk in rest:
        start.write(chunk)
        if start.tell() > _KEPT_IN_MEMORY:
            return Spooled(chain([start.getvalue()], rest))
    return start.getvalue()


def _remove(path: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked child has a copy of the object.
        with suppress(OSError):
            os.unlink(path)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise temporary_file_error(error) from None
