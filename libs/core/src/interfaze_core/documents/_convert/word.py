"""DOCX files, which the service reads. One that is too large to send gets smaller pictures."""

import base64
import io
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from zipfile import ZipFile, ZipInfo

from ..._errors import InvalidInputError
from ..._media import types
from .._sources.files import File
from .._stages import Media
from .job import Item, Job, Note
from .zips import open_archive, read_member, repacked

# The longest side of a picture in pixels, tried in turn until the file fits. At 0 they all go.
_SIDES = (2000, 1000, 0)
# Shrinking a picture of so few bytes would save next to nothing.
_SMALL_BYTES = 2**14
# A larger picture is left out, as it would take too much memory to decode.
_MOST_BYTES = 50_000_000
_MOST_PIXELS = 50_000_000
# It takes the place of a picture that is left out, so that the file's links to it still hold.
_ONE_WHITE_PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="
)


def fit_word_file(file: File, job: Job) -> Iterator[Item]:
    """Yield the file, with its pictures made smaller or left out if that is needed to send it."""
    limit = job.options.max_file_bytes
    if file.size() <= limit:
        yield Media(file, types.DOCX)
        return
    with open_archive(file, job, is_document=True) as archive:
        content, dropped = _repack_to_fit(archive, limit)
    if dropped:
        change = f"{dropped} of its pictures and embedded files were left out"
    else:
        change = "its pictures were made smaller"
    yield Note(f"It is over the limit of {limit:,} bytes, so {change}.")
    yield Media(replace(file, content=content), types.DOCX)


def _repack_to_fit(archive: ZipFile, limit: int) -> tuple[bytes, int]:
    """Return a copy that is within the limit, and how many embedded files it lacks."""
    for side in _SIDES:
        dropped: list[ZipInfo] = []
        with repacked(archive, partial(_shrink_or_drop, archive, side, dropped)) as copy:
            if copy.seek(0, os.SEEK_END) <= limit:
                copy.seek(0)
                return copy.read(), len(dropped)
    raise InvalidInputError(
        f"It is over the limit of {limit:,} bytes even without its pictures. "
        "Save it as a PDF, or raise max_file_bytes."
    )


def _shrink_or_drop(archive: ZipFile, side: int, dropped: list[ZipInfo], member: ZipInfo) -> bytes:
    """Return new content for an embedded file. One that cannot be kept is added to `dropped`."""
    if side and member.file_size <= _SMALL_BYTES:
        return read_member(archive, member)
    if side and member.file_size <= _MOST_BYTES:
        # Pillow may be missing, or this may be no picture that it knows.
        with suppress(Exception):
            return _shrink(read_member(archive, member), side)
    dropped.append(member)
    return _ONE_WHITE_PIXEL


def _shrink(data: bytes, side: int) -> bytes:
    from PIL import Image

    with Image.open(io.BytesIO(data)) as picture:
        picture.draft(None, (side, side))  # Pillow then decodes a JPEG at a fraction of its size.
        if picture.width * picture.height > _MOST_PIXELS:
            raise ValueError("too many pixels")
        picture.thumbnail((side, side))
        smaller = io.BytesIO()
        picture.save(smaller, picture.format, exif=picture.getexif())
    return min(data, smaller.getvalue(), key=len)
