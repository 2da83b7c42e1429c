"""Opens ZIP files within the limits. Office and EPUB files are ZIP files too."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, ZipFile, ZipInfo

from ..._errors import InvalidInputError
from ..._extras import needing
from ..._media.streams import ONE_READ
from .._sources.files import File
from .._sources.scratch import ScratchFile
from .job import Job, check_members, check_size

# The markup of a document takes many times its size in memory once it is parsed.
_MARKUP_ALWAYS_ALLOWED = 20 * 2**20
CONTENT_TYPES = "[Content_Types].xml"
"""Every Office file has this part."""
# The signature of an entry in the central directory, and how much of a file's end is searched.
_DIRECTORY_ENTRY = b"PK\x01\x02"
_DIRECTORY_BYTES = 2**24
# With these methods `zipfile` expands all that it has read at once, so it must read little.
_SMALL_READS = {ZIP_BZIP2: 64, ZIP_LZMA: 4096}
# `zipfile` reads at least this much, unless it is told otherwise.
_USUAL_MIN_READ = 4096
# A larger copy of an Office file goes to disk.
_COPY_IN_MEMORY = 2**23


@contextmanager
def open_archive(file: File, job: Job, *, is_document: bool = False) -> Iterator[ZipFile]:
    """Open a ZIP file, unless it holds too much. No member is read past the size that it states.

    With `is_document`, its members are the parts of one Office file or book. They do not count as
    sources, but have a lower limit of size, since they will be parsed.
    """
    with file.open() as stream:
        check_directory(stream)
        size = stream.seek(0, os.SEEK_END)
        with ZipFile(stream) as archive:
            members = archive.infolist()
            expanded = sum(member.file_size for member in members)
            check_members(len(members))
            if is_document:
                job.admit(size, expanded_bytes=expanded)
                _check_document(members)
            else:
                job.admit(size, len(members), expanded)
            yield archive


def check_directory(stream: IO[bytes]) -> None:
    """Refuse a ZIP file whose list of members alone would fill the memory."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(max(0, size - _DIRECTORY_BYTES))
    check_members(stream.read().count(_DIRECTORY_ENTRY))


def _check_document(members: list[ZipInfo]) -> None:
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise InvalidInputError("It is compressed in a way that its format does not allow.")
    parts = [member for member in members if not is_embedded(member)]
    expanded = sum(part.file_size for part in parts)
    packed = sum(part.compress_size for part in parts)
    check_size(expanded, packed, _MARKUP_ALWAYS_ALLOWED)


def is_embedded(member: ZipInfo) -> bool:
    """Whether a part of an Office file is a picture, a video or another embedded file."""
    name = member.filename
    return ("/media/" in name or "/embeddings/" in name) and not name.endswith((".rels", ".xml"))


def unpack(archive: ZipFile, member: ZipInfo, password: bytes | None = None) -> Iterator[bytes]:
    """Yield a member's content, bit by bit."""
    size = _SMALL_READS.get(member.compress_type, ONE_READ)
    with archive.open(member, pwd=password) as stream:
        stream.MIN_READ_SIZE = min(size, _USUAL_MIN_READ)  # type: ignore[attr-defined]
        while chunk := stream.read(size):
            yield chunk


def read_member(archive: ZipFile, member: ZipInfo | str) -> bytes:
    """Return a member's content. `ZipFile.read` would expand past the stated size first."""
    info = archive.getinfo(member) if isinstance(member, str) else member
    data = io.BytesIO()
    data.writelines(unpack(archive, info))
    return data.getvalue()


def parse_member(archive: ZipFile, path: str) -> Any:
    """Return the root element of a member. Entities are refused."""
    with needing("office", "Reading an Office file or a book"):
        from defusedxml.ElementTree import fromstring  # type: ignore[import-untyped, unused-ignore]

    return fromstring(read_member(archive, path))


@contextmanager
def repacked(archive: ZipFile, replace: Callable[[ZipInfo], bytes]) -> Iterator[IO[bytes]]:
    """Give a copy of an Office file with other content for what is embedded in it.

    The sizes that the copy states are true, so any library may read it.
    """
    # Of several members with one name, `zipfile` reads the last.
    members = {member.filename: member for member in archive.infolist()}
    with ScratchFile(_COPY_IN_MEMORY) as file:
        with ZipFile(file, "w") as copy:
            for member in members.values():
                entry = ZipInfo(member.filename)  # With no date, so that equal files stay equal.
                entry.compress_type = ZIP_DEFLATED
                entry.file_size = member.file_size
                with copy.open(entry, "w") as target:
                    if is_embedded(member):
                        target.write(replace(member))
                    else:
                        target.writelines(unpack(archive, member))
        file.seek(0)
        yield file
