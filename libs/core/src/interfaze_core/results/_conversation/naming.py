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
"""How many pages of a PDF are compared, which keeps a long file cheap."""
# Of the Jaccard similarity between the words of a text layer and those that OCR read.
_SIMILARITY_MARGIN = 0.02
"""The best file must lead the next by this much. Two bills from one sender differ little."""
_LEAST_SIMILARITY = 0.5
"""With less, the result may as well be of a PDF that has no text of its own."""


class _FileContent(NamedTuple):
    name: str | None = None
    mime: str = ""
    data: bytes = b""


class _Fingerprint(NamedTuple):
    """What an OCR result can be compared with."""

    pages: int | None = None
    words: frozenset[str] = frozenset()
    pixels: frozenset[float] = frozenset()
    """The width and the height in no order, since a picture may have been turned."""


class AttachedFile:
    """An attachment, which is opened only to tell it from others."""

    def __init__(self, attachment: Attachment) -> None:
        self._attachment = attachment

    @cached_property
    def content(self) -> _FileContent:
        """Its name, type and bytes, as far as they can be had."""
        try:
            source, mime = identify(self._attachment, sys.maxsize)
            data = b"" if isinstance(source, Remote) else source.content()
        except InvalidInputError:
            return _FileContent(self._attachment.filename)
        return _FileContent(self._attachment.filename or source.name, mime or "", data)

    @property
    def has_audio(self) -> bool:
        """Whether it is for speech recognition, and not for OCR."""
        return (
            self.content.mime.startswith(("audio/", "video/")) or self._attachment.kind == "audio"
        )

    @cached_property
    def fingerprint(self) -> _Fingerprint:
        """What an OCR result of it would show. Without the extras, nothing is known."""
        with suppress(Exception):  # Also a broken or locked file, which the service judges.
            if self.content.data and self.content.mime == types.PDF:
                return _pdf_fingerprint(self.content.data)
            if self.content.data and self.content.mime.startswith("image/"):
                return _picture_fingerprint(self.content.data)
        return _Fingerprint()


def files_in(block: Any, text: object) -> Iterator[AttachedFile]:
    """Yield the file of a content block, or those to which its text links."""
    if isinstance(text, str):
        yield from (AttachedFile(Attachment("file", url=link)) for link in _LINK.findall(text))
    elif attachment := _framework_attachment(block) or _openai_attachment(block):
        yield AttachedFile(attachment)


def name_of_scan(scan: OcrResult, files: Sequence[AttachedFile]) -> str | None:
    """Return the name of the file that some OCR read, if that can be told."""
    fitting = [file for file in files if not file.has_audio]
    if len(_names(fitting)) > 1:
        fitting = [file for file in fitting if _fits(scan, file)]
    if len(_names(fitting)) > 1:
        fitting = _closest_by_words(scan, fitting)
    return _only_name(fitting)


def name_of_speech(files: Sequence[AttachedFile]) -> str | None:
    """Return the name of the recording, if there is only one."""
    return _only_name([file for file in files if file.has_audio])


def _names(files: Sequence[AttachedFile]) -> set[str | None]:
    return {file.content.name for file in files}


def _only_name(files: Sequence[AttachedFile]) -> str | None:
    names = _names(files)
    return names.pop() if len(names) == 1 else None


def _fits(scan: OcrResult, file: AttachedFile) -> bool:
    """Whether a result has a file's number of pages or its size, as far as those are known."""
    if file.content.mime == types.PDF:
        return bool(scan.total_pages) and file.fingerprint.pages in (None, scan.total_pages)
    if not file.content.mime.startswith("image/"):
        return True
    if (scan.total_pages or 1) > 1:
        return False
    sizes = {frozenset((page.width, page.height)) for page in scan.pages if page.width}
    if not sizes or not file.fingerprint.pixels:
        return True
    return file.fingerprint.pixels in sizes


def _closest_by_words(scan: OcrResult, files: list[AttachedFile]) -> list[AttachedFile]:
    """Return the PDFs whose own text is most like what was read, or all if none is like it."""
    read = _words(" ".join(page.text for page in scan.pages[:_FIRST_PAGES]))
    similarities = {
        file: len(file.fingerprint.words & read) / len(file.fingerprint.words | read)
        for file in files
        if file.fingerprint.words
    }
    best = max(similarities.values(), default=0)
    if best < _LEAST_SIMILARITY:
        return files
    return [
        file for file, similarity in similarities.items() if similarity > best - _SIMILARITY_MARGIN
    ]


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))


def _pdf_fingerprint(data: bytes) -> _Fingerprint:
    texts = []
    with opened_pdf(data, "Naming a PDF") as pdf:
        for index in range(min(len(pdf), _FIRST_PAGES)):
            with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                texts.append(layer.get_text_range())
        return _Fingerprint(len(pdf), _words(" ".join(texts)))


def _picture_fingerprint(data: bytes) -> _Fingerprint:
    from PIL import Image

    with Image.open(io.BytesIO(data)) as picture:
        return _Fingerprint(pixels=frozenset(picture.size))


def _openai_attachment(block: Any) -> Attachment | None:
    try:
        part = read_part(block)
    except InvalidInputError:
        return None
    return part if isinstance(part, Attachment) else None


def _framework_attachment(block: Any) -> Attachment | None:
    """Read a standard block of LangChain, or a block of LlamaIndex."""
    kind = attribute(block, "block_type") or attribute(block, "type")
    if kind not in _KINDS or attribute(block, "file"):
        return None
    source = next(filter(None, (attribute(block, key) for key in _SOURCE_KEYS)), None)
    url = attribute(block, "url")
    return Attachment(
        "audio" if kind == "audio" else "file",
        source if isinstance(source, str | bytes | Path) else None,
        attribute(block, "mime_type"),
        _block_name(block),
        url=str(url) if url else None,
    )


def _block_name(block: Any) -> Any:
    for holder in (block, attribute(block, "extras"), attribute(block, "metadata")):
        for key in _NAME_KEYS:
            name = attribute(holder, key)
            # LlamaIndex gives this title to a document that has none.
            if name and name != "input_document":
                return name
    return None
