"""Looks into containers: ZIP, OLE, MP4, WAV and TIFF."""

import os
import re
import zipfile
from typing import IO, Any, Literal, NamedTuple

from . import types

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
# The size of the first box has a byte that no text has.
_FIRST_BOX = re.compile(
    rb"(?=.{0,3}[\0-\x08])....(?:ftyp|styp|free|skip|wide|pnot|moov|moof|mdat)", re.DOTALL
)
_WAV_HEADER = re.compile(rb"\0?(?:RIFF|FORM)(....)(WAVE|AIF[FC])", re.DOTALL)
# A program that writes to a pipe cannot know the size, and states about 2 or 4 GB.
_UNKNOWN_WAV_SIZE = 0x7FFF0000
# The first that a file lists as a brand.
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
            names = {name.replace("\\", "/").lower() for name in archive.namelist()}
            if found := next((mime for name, mime in _MAIN_PARTS.items() if name in names), None):
                return found
            if "mimetype" in names:
                with archive.open("mimetype") as member:
                    stated = member.read(100).decode("latin-1").strip()
                if stated.startswith(types.OPENDOCUMENT):
                    return re.sub(r"-(?:template|master|web)$", "", stated)
            is_book = {"mimetype", "meta-inf/container.xml"} <= names
            return types.EPUB if is_book else types.ZIP
    # A damaged archive can make it raise nearly anything.
    except Exception:
        return None


def in_ole(file: IO[bytes]) -> str:
    """Return the type of an old Office file. Without the extra that reads those, it is `OLE`."""
    try:
        import olefile

        storage = olefile.OleFileIO(file)
        return next((mime for name, mime in _MAIN_STREAMS.items() if storage.exists(name)), OLE)
    # The same goes for a damaged one.
    except Exception:
        return OLE


def in_mp4(head: bytes) -> str | None:
    """Return the type of a file of MP4's family, or `None` if it is not one."""
    if not _FIRST_BOX.match(head):
        return None
    box = re.search(rb"\0\0\0(.)[fs]typ", head, re.DOTALL)
    if box is None:
        return "video/quicktime"
    brands = head[box.end() : box.start() + ord(box[1])]
    return next((mime for listed, mime in _BRANDS if listed.match(brands)), "video/mp4")


def has_index_first(mp4: IO[bytes]) -> bool:
    """Whether an MP4 file's index comes before its data, so that it can be read as a stream."""
    position = mp4.seek(0)
    while len(header := mp4.read(8)) == 8 and header[4:] != b"mdat":
        size = int.from_bytes(header[:4])
        if header[4:] == b"moov" or size < 8:
            return header[4:] == b"moov"
        position = mp4.seek(position + size)
    return False


class WavPiece(NamedTuple):
    """Where a WAV file starts, and where its header says that it ends."""

    start: int
    end: int


def wav_pieces(file: IO[bytes]) -> list[WavPiece]:
    """Return the WAV files, or AIFF files, that were joined end to end. Most have one, or none."""
    pieces: list[WavPiece] = []
    position = file.seek(0)
    while header := _WAV_HEADER.match(file.read(len(b"\0RIFF....WAVE"))):
        size = int.from_bytes(header[1], "little" if header[2] == b"WAVE" else "big")
        if size >= _UNKNOWN_WAV_SIZE:
            size = file.seek(0, os.SEEK_END) - position - header.end(1)
        start = position + header.start(1) - len(b"RIFF")
        position = file.seek(position + header.end(1) + size)
        pieces.append(WavPiece(start, position))
    return pieces


def has_more_pages(tiff: IO[bytes]) -> bool:
    """Whether a TIFF file's first directory links to another."""
    start, order, width = _tiff_header(tiff)
    # The sizes of a directory's count and of each entry.
    count, entry = (8, 20) if width == 8 else (2, 12)
    try:
        tiff.seek(int.from_bytes(start[width:], order))
        tiff.seek(entry * int.from_bytes(tiff.read(count), order), os.SEEK_CUR)
    except (OSError, ValueError, OverflowError):
        return False
    return any(tiff.read(width))


class TiffFrom:
    """A TIFF file whose header points to a later page, which spares a walk through all before."""

    def __init__(self, tiff: IO[bytes], directory: int) -> None:
        start, order, width = _tiff_header(tiff)
        self._file, self._header = tiff, start[:width] + directory.to_bytes(width, order)
        tiff.seek(0)

    def read(self, size: int = -1) -> bytes:
        position, data = self._file.tell(), self._file.read(size)
        changed = self._header[position : position + len(data)]
        return changed + data[len(changed) :]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def _tiff_header(tiff: IO[bytes]) -> tuple[bytes, Literal["little", "big"], int]:
    """Return the header, the byte order, and the size of an offset, which is 8 in BigTIFF."""
    tiff.seek(0)
    start = tiff.read(16)
    width = 8 if b"+" in start[2:4] else 4
    return start[: 2 * width], "little" if start.startswith(b"II") else "big", width
