"""The four things that a source can turn out to be."""

from dataclasses import dataclass, field
from typing import TypeAlias

from .files import File


@dataclass(frozen=True, slots=True)
class Url:
    """Something for the service to fetch."""

    name: str
    address: str = field(repr=False)
    stated_type: str | None = None
    """The content type that it came with."""

    @property
    def has_secrets(self) -> bool:
        """Whether its name leaves something out."""
        return self.address != self.name


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something in a folder that is not loaded."""

    name: str
    reason: str


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A failure that is kept for its turn, so that the sources before it still load."""

    name: str
    error: Exception


Source: TypeAlias = Url | File | Skipped | Unreadable


def was_found(item: Source) -> bool:
    """Whether an item comes from a folder."""
    return isinstance(item, Skipped) or (isinstance(item, File) and item.in_folder)
