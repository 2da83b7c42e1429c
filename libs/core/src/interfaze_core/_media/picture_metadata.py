"""Finds the EXIF and XMP of a JPEG, a PNG or a WebP, and passes over the pixels."""

import io
from collections.abc import Iterator
from typing import IO

_LONGEST_BLOCK = 2**17
_MOST_BLOCKS = 500
_END_OF_A_PNG = 2**14


def metadata_of(file: IO[bytes]) -> Iterator[bytes]:
    """Yield the blocks that may say which way is up."""
    file.seek(0)
    start = file.read(4)
    if start.startswith(b"\xff\xd8"):
        yield from _in_jpeg(file)
    elif start == b"\x89PNG":
        yield from _in_png(file)
    elif start == b"RIFF":
        yield from _in_webp(file)


def _in_jpeg(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(2)
    for _ in range(_MOST_BLOCKS):
        header = file.read(4)
        length = int.from_bytes(header[2:]) - 2
        if header.startswith(b"\xff\xda"):  # The pixels begin.
            return
        if length < 0 or header[0] != 0xFF or header[1] == 0xFF:
            # Decoders put up with padding between segments.
            yield file.read(_LONGEST_BLOCK)
            return
        if header[1] == 0xE1:
            yield file.read(length)
        else:
            file.seek(length, io.SEEK_CUR)


def _in_png(file: IO[bytes]) -> Iterator[bytes]:
    position = 8
    for _ in range(_MOST_BLOCKS):
        file.seek(position)
        header = file.read(8)
        length, kind = int.from_bytes(header[:4]), header[4:]
        if kind in (b"IDAT", b""):
            # Some writers put it last, and the pixels may be in thousands of chunks.
            file.seek(max(position, file.seek(0, io.SEEK_END) - _END_OF_A_PNG))
            yield file.read(_END_OF_A_PNG)
            return
        if kind in (b"eXIf", b"iTXt", b"tEXt"):
            yield file.read(min(length, _LONGEST_BLOCK))
        position += 12 + length


def _in_webp(file: IO[bytes]) -> Iterator[bytes]:
    position = 12
    for _ in range(_MOST_BLOCKS):
        file.seek(position)
        header = file.read(8)
        kind, length = header[:4], int.from_bytes(header[4:], "little")
        if not kind:
            return
        if kind in (b"EXIF", b"XMP "):
            yield file.read(min(length, _LONGEST_BLOCK))
        position += 8 + length + length % 2
