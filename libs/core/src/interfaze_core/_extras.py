"""Libraries that are installed as extras, and imported on first use."""

from collections.abc import Iterator
from contextlib import contextmanager

from ._errors import InterfazeError


class MissingExtraError(InterfazeError, ImportError):
    """A feature's library is not installed."""


@contextmanager
def needing(extra: str, feature: str) -> Iterator[None]:
    """Wrap the imports of an extra, so that their failure names the command to install it."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f"{feature} needs {error.name or 'a library'}, which is not installed. "
            f'Run: pip install "interfaze-core[{extra}]"'
        ) from None
