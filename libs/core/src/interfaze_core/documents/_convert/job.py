"""What the readers of one source share: the options, the limits, and the things that they yield.

The limits guard against decompression bombs. They hold for a source with all that is nested in it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any, TypeAlias

from ..._errors import InternalInputError
from ..._json import well_formed
from .._options import LoadOptions
from .._passages import Piece
from .._sources import Source
from .._sources.files import File
from .._stages import Media, Text

MAX_DEPTH = 10
"""Archives and mail within each other. An archive can be made to contain itself."""
MAX_MEMBERS = 50_000
"""Members and attachments. Each takes memory, even if it is empty."""
MAX_EXPANDED_BYTES = 20 * 2**30
"""What a source of any size may unpack to."""
MAX_EXPANSION = 100
"""How many times its own size a source may unpack to, once that is over `_ALWAYS_ALLOWED`."""
# A small file may compress very well, and still do no harm.
_ALWAYS_ALLOWED = 100 * 2**20
# A member's name goes into the metadata of each of its passages.
_LONGEST_NAME = 300
# In characters. A few kilobytes of a workbook can repeat one long string in any number of cells.
_TEXT_ALWAYS_ALLOWED = 20_000_000
CAPTION_LENGTH = 60
"""Beside a picture, a text of no more characters may be only the caption of a scan."""


class OverLimitError(InternalInputError):
    """A source unpacks to too much. This ends the work on all of it, not just on one member."""


@dataclass(frozen=True, slots=True)
class Note:
    """A warning about the file that is being read."""

    text: str


def warn_of_scans(kind: str, places: Sequence[object]) -> Iterator[Note]:
    """Yield a warning if there are slides, sheets or chapters that may be scans."""
    if places:
        yield Note(
            f"Pictures are not read, and these {kind} have little else: "
            f"{', '.join(map(str, places))}. Save it as a PDF to have them read."
        )


Item: TypeAlias = Media | Text | Note | Source
"""What a reader yields. A source is a member or an attachment, and takes the same path."""


@dataclass(slots=True)
class _Totals:
    """What has come out of one source so far, at all depths."""

    source_bytes: int = 0
    members: int = 0
    bytes: int = 0
    characters: int = 0
    names: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True, slots=True)
class Job:
    """The reading of one source, at some depth inside it."""

    options: LoadOptions
    depth: int = 0
    _totals: _Totals = field(default_factory=_Totals)

    def inside(self) -> "Job":
        """Return the job for a member."""
        if self.depth >= MAX_DEPTH:
            raise OverLimitError(f"It is nested deeper than the limit of {MAX_DEPTH} levels.")
        return replace(self, depth=self.depth + 1)

    def admit(self, packed_bytes: int, members: int = 0, expanded_bytes: int = 0) -> None:
        """Count what a container holds, before it is unpacked, and refuse too much."""
        total = self._totals
        total.source_bytes = total.source_bytes or packed_bytes
        total.members += members
        total.bytes += expanded_bytes
        check_members(total.members)
        check_size(total.bytes, total.source_bytes, _ALWAYS_ALLOWED)

    def count_text(self, characters: int) -> None:
        """Count the text that a reader makes, and refuse too much."""
        total = self._totals
        total.characters += characters
        limit = max(_TEXT_ALWAYS_ALLOWED, MAX_EXPANSION * total.source_bytes)
        if total.characters > limit:
            raise OverLimitError(
                f"Its text is over the limit of {limit:,} characters for a file of its size."
            )

    def name_for(self, container: str, member: str) -> str:
        """Return a member's name as a source. A second `a.pdf` becomes `a (2).pdf`."""
        taken = self._totals.names
        if len(member) > _LONGEST_NAME:  # The middle goes, since the end has the suffix.
            member = f"{member[: _LONGEST_NAME // 2]}…{member[-_LONGEST_NAME // 2 :]}"
        name = wanted = well_formed(f"{container}/{member}".replace("\0", ""))
        suffix = PurePosixPath(wanted).suffix
        while name in taken:
            taken[wanted] += 1
            name = f"{wanted.removesuffix(suffix)} ({taken[wanted]}){suffix}"
        taken[name] = 1
        return name


def check_members(members: int) -> None:
    """Refuse too many members."""
    if members > MAX_MEMBERS:
        raise OverLimitError(f"It has more than the limit of {MAX_MEMBERS:,} members.")


def check_size(expanded_bytes: int, packed_bytes: int, always_allowed: int) -> None:
    """Refuse what expands too much."""
    limit = min(max(always_allowed, MAX_EXPANSION * packed_bytes), MAX_EXPANDED_BYTES)
    if expanded_bytes > limit:
        raise OverLimitError(
            f"It expands to {expanded_bytes:,} bytes, over the limit of {limit:,} for a file "
            "of its size."
        )


def page(text: str, number: int = 1, total: int = 1, **details: Any) -> list[Piece]:
    """Return a slide, a sheet, a chapter or a whole file as a page, unless it is blank."""
    if not text.replace("\0", "").strip():
        return []
    details = {"page_label": str(number), "total_pages": total, **details}
    return [Piece(f"page {number}", text, details)]


def single_page(file: File, job: Job, text: str, *, has_picture: bool) -> Iterator[Item]:
    """Yield a file that is one text, with a warning if it may be a scan."""
    job.count_text(len(text))
    if has_picture and len(text) <= CAPTION_LENGTH:
        yield Note(
            "Pictures are not read, and it has little else. Save it as a PDF to have them read."
        )
    yield Text(file.name, page(text))
