"""ZIP archives, which are read like folders.

The format's spec, PKWARE's APPNOTE, has a member's name in code page 437 unless a flag says UTF-8,
and `zipfile` follows it. Real programs write their own encoding with no flag, so we decode again.
"""

import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from zipfile import ZipFile, ZipInfo

from ..._errors import InterfazeError, InvalidInputError
from ..._media.text import detect_encoding
from .._sources import Skipped, Source, Unreadable
from .._sources.files import File
from .._sources.folders import HIDDEN
from .._sources.scratch import spool
from .job import Item, Job
from .zips import CONTENT_TYPES, open_archive, unpack

# Bits of a member's general purpose flag.
_IS_ENCRYPTED = 0x1
_HAS_UTF8_NAME = 0x800
# The compression method that stands for WinZip's AES encryption, which `zipfile` cannot undo.
_AES = 99
# What names in another script look like when they are decoded as Western European.
_NO_WESTERN_NAME = re.compile(r"[^\x00-\xff]|[\x80-\xff]{3}")
# The code pages in which Windows writes names. Names are too short to tell among all encodings.
_CODE_PAGES = ("cp737", "cp850", "cp852", "cp857", "cp866", "cp932", "cp949", "big5", "gb18030")
_WESTERN = "cp850"


def read_archive(file: File, job: Job) -> Iterator[Item]:
    """Yield each member, in the archive's order. One is unpacked when it is asked for."""
    file.sha256()  # With its digest known, `check` sees a change that keeps the size and the date.
    with open_archive(file, job) as archive:
        if CONTENT_TYPES not in archive.namelist():
            yield from _members(archive, file, job)
        # It is an Office file that has no reader, and its parts are no documents.
        elif file.in_folder:
            yield Skipped(file.name, "unsupported type")
        else:
            raise InvalidInputError(
                "It is a kind of Office file that is not read, such as Visio. "
                "Save it as a PDF, or add it to converters=."
            )


def _members(archive: ZipFile, file: File, job: Job) -> Iterator[Source]:
    encoding = _encoding_of_names(archive.infolist(), job.options.encoding)
    for member in archive.infolist():
        path = _decode_name(member, encoding).replace("\\", "/")
        if path.endswith("/"):
            continue
        # A name is only ever a label: nothing is written under it.
        parts = [part for part in path.split("/") if part not in ("", ".", "..")]
        name = job.name_for(file.name, "/".join(parts))
        if any(map(_is_hidden, parts)):
            yield Skipped(name, "hidden")
        elif _is_symlink(member):
            yield Skipped(name, "not a regular file")
        else:
            source = _extract(archive, member, name, job)
            file.check()
            yield source


def _is_hidden(name: str) -> bool:
    # The archiver of macOS keeps each file's attributes in a second file, under this folder.
    return name.startswith(HIDDEN) or name == "__MACOSX"


def _is_symlink(member: ZipInfo) -> bool:
    unix_mode = member.external_attr >> 16
    return stat.S_ISLNK(unix_mode)


def _decode_name(member: ZipInfo, legacy_encoding: str) -> str:
    if raw := _legacy_name(member):
        return raw.decode(legacy_encoding)
    return _unicode_name(member)


def _unicode_name(member: ZipInfo) -> str:
    """Return a member's name, read as UTF-8 if it can be. macOS writes that without the flag."""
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
    """Return the code page of the names that are not Unicode. `given` is the user's `encoding`."""
    names = b"\n".join(filter(None, map(_legacy_name, members)))
    if not _NO_WESTERN_NAME.search(names.decode(_WESTERN)):
        return _WESTERN
    encoding, is_sure = detect_encoding(names, among=_CODE_PAGES)
    # The user's encoding is that of the texts, and a Russian archive has its names in another.
    if given and not is_sure and encoding != "IBM866":
        encoding = given
    with suppress(UnicodeError, LookupError):
        if encoding and names.decode(encoding):
            return encoding
    return _WESTERN


def _extract(archive: ZipFile, member: ZipInfo, name: str, job: Job) -> Source:
    """Return a member as a file, or as the reason why it cannot be unpacked."""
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
        if member.flag_bits & _IS_ENCRYPTED:
            problem = "It is locked. Give its password=."
        else:
            problem = f"It is damaged ({error})."
    return Unreadable(name, InvalidInputError(problem))
