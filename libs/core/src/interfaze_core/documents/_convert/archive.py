"""ZIP archives, which are read like folders."""

import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from zipfile import ZipFile, ZipInfo

from ..._errors import InterfazeError, InvalidInputError
from ..._media.text import detect
from .._sources import HIDDEN, Skipped, Source, Unreadable
from .._sources.files import File
from .._sources.scratch import spool
from .job import Item, Job
from .zips import CONTENT_TYPES, open_archive, unpack

_IS_LOCKED, _HAS_UTF8_NAME = 0x1, 0x800
_AES = 99
# What the bytes of another script look like in the format's own code page.
_NO_WESTERN_NAME = re.compile(r"[^\x00-\xff]|[\x80-\xff]{3}")
# Those in which Windows writes names. A name is too short to be told among all encodings.
_CODE_PAGES = ("cp737", "cp850", "cp852", "cp857", "cp866", "cp932", "cp949", "big5", "gb18030")


def read_archive(file: File, job: Job) -> Iterator[Item]:
    """Yield each member, in the archive's order. One is unpacked when it is asked for."""
    file.sha256()  # By this, a change shows even if it keeps the size and the date.
    with open_archive(file, job) as archive:
        if CONTENT_TYPES in archive.namelist():  # Its parts are no documents.
            if not file.in_folder:
                raise InvalidInputError(
                    "It is a kind of Office file that is not read, such as Visio. "
                    "Save it as a PDF, or add it to converters=."
                )
            yield Skipped(file.name, "unsupported type")
            return
        encoding = _encoding_of_names(archive.infolist(), job.options.encoding)
        for member in archive.infolist():
            raw = _legacy_name(member)
            path = (raw.decode(encoding) if raw else _unicode_name(member)).replace("\\", "/")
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
                unpacked = _unpacked(archive, member, name, job)
                file.check()
                yield unpacked


def _unicode_name(member: ZipInfo) -> str:
    """macOS writes UTF-8 without saying so."""
    if not member.flag_bits & _HAS_UTF8_NAME:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _legacy_name(member: ZipInfo) -> bytes | None:
    """Return the bytes of a name that is in the code page of the machine that packed it."""
    is_unicode = member.flag_bits & _HAS_UTF8_NAME or member.filename.isascii()
    if not is_unicode and _unicode_name(member) == member.filename:
        with suppress(UnicodeError):
            return member.filename.encode("cp437")
    return None


def _encoding_of_names(members: list[ZipInfo], given: str | None) -> str:
    names = b"\n".join(filter(None, map(_legacy_name, members)))
    if _NO_WESTERN_NAME.search(names.decode("cp850")):
        guess, is_sure = detect(names, among=_CODE_PAGES)
        # The texts of a Russian archive are in one code page, and its names in another.
        encoding = guess if is_sure or guess == "IBM866" else given or guess
        with suppress(UnicodeError, LookupError):
            if encoding and names.decode(encoding):
                return encoding
    return "cp850"


def _unpacked(archive: ZipFile, member: ZipInfo, name: str, job: Job) -> Source:
    if member.compress_type == _AES:
        problem = "It is locked with AES, which cannot be opened here. Unpack it first."
        return Unreadable(name, InvalidInputError(problem))
    secret = job.options.password
    password = secret.get_secret_value().encode() if secret else None
    try:
        return File(name, spool(unpack(archive, member, password)), in_folder=True)
    except InterfazeError as error:
        return Unreadable(name, error)
    except NotImplementedError:
        problem = "It is packed or locked in a way that cannot be read here. Unpack it first."
    # Each kind of compression has its own errors.
    except Exception as error:
        is_locked = member.flag_bits & _IS_LOCKED
        problem = "It is locked. Give its password=." if is_locked else f"It is damaged ({error})."
    return Unreadable(name, InvalidInputError(problem))
