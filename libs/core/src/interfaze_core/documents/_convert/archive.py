"""ZIP archives, which are read like folders."""

import stat
from collections.abc import Iterator
from contextlib import suppress
from zipfile import ZipFile, ZipInfo

from ..._errors import InvalidInputError
from ..._media.text import decode
from .._files import File, spool
from .._sources import HIDDEN, Skipped, Source, Unreadable
from .job import Item, Job
from .zips import open_archive, unpack

_IS_LOCKED, _HAS_UTF8_NAME = 0x1, 0x800


def read_archive(file: File, job: Job) -> Iterator[Item]:
    """Yield each member, in the archive's order. One is unpacked when it is asked for."""
    with open_archive(file, job) as archive:
        for member in archive.infolist():
            path = _path(member, job.options.encoding)
            if path.endswith("/"):
                continue
            # A name is only ever a label: nothing is written under it.
            parts = [part for part in path.split("/") if part not in ("", ".", "..")]
            name = job.name_for(file.name, "/".join(parts))
            if any(part.startswith(HIDDEN) or part == "__MACOSX" for part in parts):
                yield Skipped(name, "hidden")
            elif stat.S_ISLNK(member.external_attr >> 16):
                yield Skipped(name, "not a regular file")
            else:
                yield _unpacked(archive, member, name, job)


def _path(member: ZipInfo, encoding: str | None) -> str:
    path = member.filename
    if not member.flag_bits & _HAS_UTF8_NAME:
        with suppress(UnicodeError):
            raw = path.encode("cp437")
            path = raw.decode(errors="ignore")
            if path.encode() != raw:
                path = decode(raw, encoding).text if encoding else member.filename
    return path.replace("\\", "/")


def _unpacked(archive: ZipFile, member: ZipInfo, name: str, job: Job) -> Source:
    secret = job.options.password
    password = secret.get_secret_value().encode() if secret else None
    try:
        return File(name, spool(unpack(archive, member, password)), in_folder=True)
    except NotImplementedError:
        problem = "It is packed or locked in a way that cannot be read here. Unpack it first."
    # Each kind of compression has its own errors.
    except Exception as error:
        is_locked = member.flag_bits & _IS_LOCKED
        problem = "It is locked. Give its password=." if is_locked else f"It is damaged ({error})."
    return Unreadable(name, InvalidInputError(problem))
