"""Word files, which the service reads. One that is too large to send is so for its pictures."""

import base64
import io
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ..._errors import InvalidInputError
from ..._media import types
from .._sources.files import File
from .._stages import Media
from .job import Item, Job, Note
from .zips import open_archive, part_of, repacked

_SIDES = (2000, 1000, 0)
_SMALL_BYTES = 2**14
_MOST_BYTES = _MOST_PIXELS = 50_000_000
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
        for side in _SIDES:
            dropped: list[ZipInfo] = []
            with repacked(archive, partial(_smaller, archive, side, dropped), ZIP_DEFLATED) as copy:
                if copy.seek(0, os.SEEK_END) <= limit:
                    copy.seek(0)
                    smaller = replace(file, content=copy.read())
                    break
        else:
            raise InvalidInputError(
                f"It is over the limit of {limit:,} bytes even without its pictures. "
                "Save it as a PDF, or raise max_file_bytes."
            )
    done = f"{len(dropped)} of its pictures and embedded files were left out"
    done = done if dropped else "its pictures were made smaller"
    yield Note(f"It is over the limit of {limit:,} bytes, so {done}.")
    yield Media(smaller, types.DOCX)


def _smaller(archive: ZipFile, side: int, dropped: list[ZipInfo], member: ZipInfo) -> bytes:
    if side and member.file_size <= _SMALL_BYTES:
        return part_of(archive, member)
    if side and member.file_size <= _MOST_BYTES:
        # Pillow may be missing, or this may be no picture that it knows.
        with suppress(Exception):
            return _shrunk(part_of(archive, member), side)
    dropped.append(member)
    return _ONE_WHITE_PIXEL


def _shrunk(data: bytes, side: int) -> bytes:
    from PIL import Image

    with Image.open(io.BytesIO(data)) as picture:
        picture.draft(None, (side, side))
        if picture.width * picture.height > _MOST_PIXELS:
            raise ValueError("too many pixels")
        picture.thumbnail((side, side))
        picture.save(smaller := io.BytesIO(), picture.format, exif=picture.getexif())
    return min(data, smaller.getvalue(), key=len)
