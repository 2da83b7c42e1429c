"""Opens ZIP files within the limits. Office and EPUB files are ZIP files too."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, ZipFile, ZipInfo

from ..._errors import InvalidInputError
from ..._extras import needing
from .._sources.files import File
from .._sources.scratch import ScratchFile
from .job import Job, check_members, check_size

# The markup of a document takes many times its size in memory once it is parsed.
_MARKUP_ALWAYS_ALLOWED = 20 * 2**20
CONTENT_TYPES = "[Content_Types].xml"
"""Every Office file has this part."""
_DIRECTORY_ENTRY = b"PK\x01\x02"
_DIRECTORY_BYTES = 2**24
# `zipfile` expands all that it has read of these at once, so it must read little.
_SMALL_READS = {ZIP_BZIP2: 64, ZIP_LZMA: 4096}


@contextmanager
def open_archive(file: File, job: Job, *, is_document: bool = False) -> Iterator[ZipFile]:
    """Open a ZIP file, unless it holds too much. No member is read past the size that it states."""
    with file.open() as stream:
        check_directory(stream)
        size = stream.seek(0, os.SEEK_END)
        with ZipFile(stream) as archive:
            members = archive.infolist()
            expanded = sum(member.file_size for member in members)
            check_members(len(members))
            job.admit(size, 0 if is_document else len(members), expanded)
            if is_document:
                _check_document(members)
            yield archive


def check_directory(stream: IO[bytes]) -> None:
    """Refuse a ZIP file whose list of members alone would fill the memory."""
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - _DIRECTORY_BYTES))
    check_members(stream.read().count(_DIRECTORY_ENTRY))


def _check_document(members: list[ZipInfo]) -> None:
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise InvalidInputError("It is compressed in a way that its format does not allow.")
    parts = [member for member in members if not is_embedded(member)]
    expanded, packed = sum(p.file_size for p in parts), sum(p.compress_size for p in parts)
    check_size(expanded, packed, _MARKUP_ALWAYS_ALLOWED)


def is_embedded(member: ZipInfo) -> bool:
    """Whether a part of an Office file is a picture, a video or another embedded file."""
    name = member.filename
    return ("/media/" in name or "/embeddings/" in name) and not name.endswith((".rels", ".xml"))


def unpack(archive: ZipFile, member: ZipInfo, password: bytes | None = None) -> Iterator[bytes]:
    """Yield a member's content, bit by bit."""
    size = _SMALL_READS.get(member.compress_type, 2**20)
    with archive.open(member, pwd=password) as stream:
        stream.MIN_READ_SIZE = min(size, 4096)  # type: ignore[attr-defined]
        while chunk := stream.read(size):
            yield chunk


def part_of(archive: ZipFile, member: ZipInfo | str) -> bytes:
    """Return a member's content. `ZipFile.read` would expand past the stated size first."""
    info = archive.getinfo(member) if isinstance(member, str) else member
    data = io.BytesIO()
    data.writelines(unpack(archive, info))
    return data.getvalue()


def xml_of(archive: ZipFile, path: str) -> Any:
    """Return the root element of a member. Entities are refused."""
    with needing("office", "Reading an Office file or a book"):
        from defusedxml.ElementTree import fromstring  # type: ignore[import-untyped, unused-ignore]

    return fromstring(part_of(archive, path))


@contextmanager
def repacked(
    archive: ZipFile, replace: Callable[[ZipInfo], bytes], compression: int = ZIP_STORED
) -> Iterator[IO[bytes]]:
    """Give a copy of an Office file with other content for what is embedded in it.

    The sizes that the copy states are true, so any library may read it.
    """
    with ScratchFile(2**23) as file:
        with ZipFile(file, "w") as copy:
            for member in {member.filename: member for member in archive.infolist()}.values():
                entry = ZipInfo(member.filename)  # With no date, so that equal files stay equal.
                entry.compress_type, entry.file_size = compression, member.file_size
                with copy.open(entry, "w") as target:
                    if is_embedded(member):
                        target.write(replace(member))
                    else:
                        target.writelines(unpack(archive, member))
        file.seek(0)
        yield file
