"""Tells which attached file a result is of.

The service names no file, and promises no order. So a result gets a name only if a single file
fits it: by its kind, its number of pages, its size in pixels, or the words of its text layer.
"""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..._errors import InvalidInputError
from ..._media import types
from ..._media.attachment import Attachment, identify
from ..._media.pdfium import opened_pdf
from ..._media.source import Remote
from ..._request.parts import read_part
from .._collect import attribute
from .._ocr import OcrResult

_KINDS = ("file", "document", "image", "audio", "video")
_NAME_KEYS = ("filename", "image_url_filename", "audio_filename", "title")
_SOURCE_KEYS = ("path", "base64", "data", "image", "audio", "video")
# The service also reads the addresses in a user's text.
_LINK = re.compile(r"(?i)https?://[^\s<>\"]+?\.(?:pdf|png|jpe?g|webp|mp3|wav|m4a)\b")
_FIRST_PAGES = 2
_MARGIN = 0.02
"""By this share of its words a text layer must fit better than the next, as of two like bills."""
_MOST_WORDS = 0.5
"""With a smaller share, the result may as well be of a PDF that has no text of its own."""


class _Facts(NamedTuple):
    name: str | None = None
    mime: str = ""
    data: bytes = b""


class _Measures(NamedTuple):
    pages: int | None = None
    words: frozenset[str] = frozenset()
    pixels: frozenset[float] = frozenset()


class AttachedFile:
    """An attachment, which is opened only to tell it from others."""

    def __init__(self, attachment: Attachment) -> None:
        self._attachment = attachment

    @cached_property
    def facts(self) -> _Facts:
        """Its name, type and bytes, as far as they can be had."""
        try:
            content, mime = identify(self._attachment, sys.maxsize)
            data = b"" if isinstance(content, Remote) else content.content()
        except InvalidInputError:
            return _Facts(self._attachment.filename)
        return _Facts(self._attachment.filename or content.name, mime or "", data)

    @property
    def is_sound(self) -> bool:
        """Whether it is for speech recognition, and not for OCR."""
        return self.facts.mime.startswith(("audio/", "video/")) or self._attachment.kind == "audio"

    @cached_property
    def shape(self) -> _Measures:
        """What an OCR result of it would show. Without the extras, nothing is known."""
        with suppress(Exception):  # Also a broken or locked file, which the service judges.
            if self.facts.data and self.facts.mime == types.PDF:
                return _shape_of_pdf(self.facts.data)
            if self.facts.data and self.facts.mime.startswith("image/"):
                return _shape_of_picture(self.facts.data)
        return _Measures()


def files_in(block: Any, text: object) -> Iterator[AttachedFile]:
    """Yield the file of a content block, or those to which its text links."""
    if isinstance(text, str):
        yield from (AttachedFile(Attachment("file", url=link)) for link in _LINK.findall(text))
    elif attachment := _of_a_framework(block) or _of_a_part(block):
        yield AttachedFile(attachment)


def name_of_scan(scan: OcrResult, files: Sequence[AttachedFile]) -> str | None:
    """Return the name of the file that some OCR read, if that can be told."""
    fitting = [file for file in files if not file.is_sound]
    if len(_names(fitting)) > 1:
        fitting = [file for file in fitting if _fits(scan, file)]
    if len(_names(fitting)) > 1:
        fitting = _by_words(scan, fitting)
    return _only_name(fitting)


def name_of_speech(files: Sequence[AttachedFile]) -> str | None:
    """Return the name of the recording, if there is only one."""
    return _only_name([file for file in files if file.is_sound])


def _names(files: Sequence[AttachedFile]) -> set[str | None]:
    return {file.facts.name for file in files}


def _only_name(files: Sequence[AttachedFile]) -> str | None:
    names = _names(files)
    return names.pop() if len(names) == 1 else None


def _fits(scan: OcrResult, file: AttachedFile) -> bool:
    if file.facts.mime == types.PDF:
        return bool(scan.total_pages) and file.shape.pages in (None, scan.total_pages)
    if not file.facts.mime.startswith("image/"):
        return True
    # A picture may have been turned.
    sizes = {frozenset((page.width, page.height)) for page in scan.pages if page.width}
    is_its_size = not (sizes and file.shape.pixels) or file.shape.pixels in sizes
    return (scan.total_pages or 1) == 1 and is_its_size


def _by_words(scan: OcrResult, files: list[AttachedFile]) -> list[AttachedFile]:
    """Return the PDFs whose own text is most like what was read, or all if none is like it."""
    read = _words(" ".join(page.text for page in scan.pages[:_FIRST_PAGES]))
    shares = {
        file: len(file.shape.words & read) / len(file.shape.words | read)
        for file in files
        if file.shape.words
    }
    best = max(shares.values(), default=0)
    if best < _MOST_WORDS:
        return files
    return [file for file, share in shares.items() if share > best - _MARGIN]


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))


def _shape_of_pdf(data: bytes) -> _Measures:
    texts = []
    with opened_pdf(data, "Naming a PDF") as pdf:
        for index in range(min(len(pdf), _FIRST_PAGES)):
            with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                texts.append(layer.get_text_range())
        return _Measures(len(pdf), _words(" ".join(texts)))


def _shape_of_picture(data: bytes) -> _Measures:
    from PIL import Image

    with Image.open(io.BytesIO(data)) as picture:
        return _Measures(pixels=frozenset(picture.size))


def _of_a_part(block: Any) -> Attachment | None:
    try:
        part = read_part(block)
    except InvalidInputError:
        return None
    return part if isinstance(part, Attachment) else None


def _of_a_framework(block: Any) -> Attachment | None:
    """Read a standard block of LangChain, or a block of LlamaIndex."""
    kind = attribute(block, "block_type") or attribute(block, "type")
    if kind not in _KINDS or attribute(block, "file"):
        return None
    holders = (block, attribute(block, "extras"), attribute(block, "metadata"))
    names = (attribute(holder, key) for holder in holders for key in _NAME_KEYS)
    name = next((name for name in names if name and name != "input_document"), None)
    source = next(filter(None, (attribute(block, key) for key in _SOURCE_KEYS)), None)
    url = attribute(block, "url")
    return Attachment(
        "audio" if kind == "audio" else "file",
        source if isinstance(source, str | bytes | Path) else None,
        attribute(block, "mime_type"),
        name,
        url=str(url) if url else None,
    )
