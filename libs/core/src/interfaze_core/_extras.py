"""Libraries that are installed as extras, and imported on first use."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ._errors import InterfazeError
from ._pickling import restore, restores


@restores("missing extra")
class MissingExtraError(InterfazeError, ImportError):
    """A feature's library is not installed."""

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, ("missing extra", *self.args), super().__reduce__()[2]


def how_to_install(extra: str) -> str:
    """Name an extra, and the command that installs its libraries.

    The command does not name this package, since a registry may hold another's under that name.
    """
    from importlib import metadata

    try:
        requirements = metadata.requires("interfaze-core") or []
    except metadata.PackageNotFoundError:  # The source was copied, not installed.
        requirements = []
    libraries = []
    for requirement in requirements:  # Such as `pillow>=11; extra == "images"`.
        library, _, marker = requirement.partition(";")
        if extra in re.findall(r"\w+", marker):
            libraries.append(f'"{library.strip()}"')
    command = f" Run: pip install {' '.join(libraries)}" if libraries else ""
    return f"It comes with the extra interfaze-core[{extra}].{command}"


@contextmanager
def needing(extra: str, feature: str) -> Iterator[None]:
    """Wrap the imports of an extra, so that their failure names the command to install it."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f"{feature} needs {error.name or 'a library'}, which is not installed. "
            f"{how_to_install(extra)}"
        ) from None
