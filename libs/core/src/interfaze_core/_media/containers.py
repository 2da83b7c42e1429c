"""Looks into containers: ZIP, OLE, MP4, WAV, AIFF and TIFF. Only their headers are read."""

import os
import re
import zipfile
from typing import IO, Any, Literal, NamedTuple

from . import types

# A member, the end of an empty archive, and the two marks of one that was meant to be split.
ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08PK", b"PK00PK")
OLE_START = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
OLE = "application/x-ole-storage"

_MAIN_PARTS = {
    "word/document.xml": types.DOCX,
    "word/document2.xml": types.DOCX,
    "ppt/presentation.xml": types.PPTX,
    "xl/workbook.xml": types.XLSX,
    "xl/workbook.bin": types.XLSB,
}
_MAIN_STREAMS = {
    "__properties_version1.0": types.MSG,
    "WordDocument": types.DOC,
    "PowerPoint Document": types.PPT,
    "Workbook": types.XLS,
    "Book": types.XLS,
}
# MP4 is made of boxes, each with four bytes of size and four of type. The size of the first has a
# byte that no text has.
_FIRST_BOX = re.compile(
    rb"(?=.{0,3}[\0-\x08])....(?:ftyp|styp|free|skip|wide|pnot|moov|moof|mdat)", re.DOTALL
)
_BOX_HEADER_BYTES = 8
# WAV and AIFF begin alike: a tag, a size and a form. A file of odd size is padded with a zero.
_WAV_OR_AIFF = re.compile(rb"\0?(?P<tag>RIFF|FORM)(?P<size>....)(?P<form>WAVE|AIF[FC])", re.DOTALL)
# A program that writes to a pipe cannot know the size, and states about 2 or 4 GB.
_UNKNOWN_SIZE = 0x7FFF0000
# The `ftyp` box lists brands of four bytes each. AVIF and HEIC may be any of them; the others
# count only as the first.
_BRANDS = [
    (re.compile(brands, re.DOTALL), mime)
    for brands, mime in (
        (rb"(?:....)*?avi[fs]", "image/avif"),
        (rb"(?:....)*?he[iv][cxms]", "image/heic"),
        (rb"m[is]f1", "image/heif"),
        (rb"crx ", "image/x-canon-cr3"),
        (rb"[MF]4[ABP] ", "audio/mp4"),
        (rb"qt  ", "video/quicktime"),
        (rb"3g", "video/3gpp"),
    )
]


def in_zip(file: IO[bytes]) -> str | None:
    """Return the type of a ZIP archive, or `None` if it cannot be listed."""
    try:
        with zipfile.ZipFile(file) as archive:
            return _type_of_archive(archive)
    # A damaged archive can make `zipfile` raise nearly anything.
    except Exception:
        return None


def _type_of_archive(archive: zipfile.ZipFile) -> str:
    names = {name.replace("\\", "/").lower() for name in archive.namelist()}
    for main_part, mime in _MAIN_PARTS.items():
        if main_part in names:
            return mime
    # OpenDocument and EPUB both state their type in a member of this name.
    if "mimetype" not in names:
        return types.ZIP
    with archive.open("mimetype") as member:
        stated = member.read(100).decode("latin-1").strip()
    if stated.startswith(types.OPENDOCUMENT):
        return re.sub(r"-(?:template|master|web)$", "", stated)
    return types.EPUB if "meta-inf/container.xml" in names else types.ZIP


def in_ole(file: IO[bytes]) -> str:
    """Return the type of an old Office file. Without the extra that reads those, it is `OLE`."""
    try:
        import olefile

        storage = olefile.OleFileIO(file)
        return next((mime for name, mime in _MAIN_STREAMS.items() if storage.exists(name)), OLE)
    # olefile is missing, or the file is damaged.
    except Exception:
        return OLE


def in_mp4(head: bytes) -> str | None:
    """Return the type of a file of MP4's family, or `None` if it is not one."""
    if not _FIRST_BOX.match(head):
        return None
    box = re.search(rb"\0\0\0(.)[fs]typ", head, re.DOTALL)
    if box is None:  # Old QuickTime files have no `ftyp` box.
        return "video/quicktime"
    brands = head[box.end() : box.start() + ord(box[1])]
    return next((mime for listed, mime in _BRANDS if listed.match(brands)), "video/mp4")


def has_index_first(mp4: IO[bytes]) -> bool:
    """Whether an MP4 file's index comes before its data, so that it can be read as a stream."""
    position = mp4.seek(0)
    while len(header := mp4.read(_BOX_HEADER_BYTES)) == _BOX_HEADER_BYTES:
        size, box_type = int.from_bytes(header[:4]), header[4:]
        if box_type == b"moov":  # The index.
            return True
        if box_type == b"mdat" or size < _BOX_HEADER_BYTES:
            return False
        position = mp4.seek(position + size)
    return False


class SoundPiece(NamedTuple):
    """Where a WAV or AIFF file starts, and where its header says that it ends."""

    start: int
    end: int


def wav_or_aiff_pieces(file: IO[bytes]) -> list[SoundPiece]:
    """Return the WAV or AIFF files that were joined end to end. Most files have one, or none."""
    pieces: list[SoundPiece] = []
    position = file.seek(0)
    while header := _WAV_OR_AIFF.match(file.read(len(b"\0RIFF....WAVE"))):
        start = position + header.start("tag")
        size = int.from_bytes(header["size"], "little" if header["form"] == b"WAVE" else "big")
        if size >= _UNKNOWN_SIZE:
            position = file.seek(0, os.SEEK_END)
        else:
            position = file.seek(position + header.end("size") + size)
        pieces.append(SoundPiece(start, position))
    return pieces


def has_more_pages(tiff: IO[bytes]) -> bool:
    """Whether a TIFF file's first directory links to another."""
    header = _read_tiff_header(tiff)
    # A directory is a count, so many entries, and the offset of the next, or 0.
    count_bytes, entry_bytes = (8, 20) if header.offset_bytes == 8 else (2, 12)
    try:
        tiff.seek(header.first_directory)
        entries = int.from_bytes(tiff.read(count_bytes), header.byte_order)
        tiff.seek(entries * entry_bytes, os.SEEK_CUR)
    except (OSError, ValueError, OverflowError):
        return False
    return any(tiff.read(header.offset_bytes))


class TiffFrom:
    """A TIFF file whose header points to a later page, which spares a walk through all before."""

    def __init__(self, tiff: IO[bytes], directory: int) -> None:
        header = _read_tiff_header(tiff)
        self._file = tiff
        self._header = header.prefix + directory.to_bytes(header.offset_bytes, header.byte_order)
        tiff.seek(0)

    def read(self, size: int = -1) -> bytes:
        position, data = self._file.tell(), self._file.read(size)
        changed = self._header[position : position + len(data)]
        return changed + data[len(changed) :]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


class _TiffHeader(NamedTuple):
    prefix: bytes
    """What comes before the offset of the first directory."""
    first_directory: int
    byte_order: Literal["little", "big"]
    offset_bytes: int
    """4, or 8 in BigTIFF."""


def _read_tiff_header(tiff: IO[bytes]) -> _TiffHeader:
    tiff.seek(0)
    start = tiff.read(16)
    order: Literal["little", "big"] = "little" if start.startswith(b"II") else "big"
    width = 8 if b"+" in start[2:4] else 4  # TIFF's version is 42, "*", and BigTIFF's is 43.
    first_directory = int.from_bytes(start[width : 2 * width], order)
    return _TiffHeader(start[:width], first_directory, order, width)
