"""Draws boxes on an image. Pillow is optional, and is imported on first use."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple, TypeAlias

from .._errors import InvalidInputError
from .._extras import MissingExtraError, needing
from .._media.detect import HEAD, detect
from .._media.pictures import open_picture
from .._media.source import is_url
from ._geometry import Box

if TYPE_CHECKING:
    from PIL.Image import Image

ImageSource: TypeAlias = "Image | str | os.PathLike[str] | bytes | IO[bytes]"

NO_BOXES = "This result has no boxes to draw. Compact precontext and text files have none."
_CONVERTED = ("image/heic", "image/heif", "image/tiff")
_PLAIN = (0, 102, 221)
_HIGHLIGHT = (230, 60, 0)
_HIGHLIGHT_ALPHA = 60
"""Out of 255, so that the text shows through."""
# Lines and labels grow with the picture, so that they look the same at any size. In pixels.
_SIDE_PER_STROKE = 500
_FONT_PER_STROKE = 8
_SMALLEST_FONT = 12

MissingPillowError = MissingExtraError
"""The name under which stored errors look for their class."""


class Mark(NamedTuple):
    """One box to draw."""

    box: Box
    label: str = ""
    highlighted: bool = False


def draw(
    picture: ImageSource, marks: Sequence[Mark], page_width: float | None, page: int | None = None
) -> Image:
    """Return a copy of the picture, or a TIFF's page, with marks scaled from the given width."""
    with needing("draw", "Drawing"):
        from PIL import ImageDraw, ImageFont
    image = _open(picture, page_width, page)
    scale = image.width / page_width if page_width else 1
    stroke = max(1, round(max(image.size) / _SIDE_PER_STROKE))
    font = ImageFont.load_default(max(_SMALLEST_FONT, _FONT_PER_STROKE * stroke))
    pen = ImageDraw.Draw(image, "RGBA")
    for box, label, highlighted in marks:
        # Pillow walks every pixel of a line, also far outside the picture.
        corners = [
            (_clamp(x * scale, image.width), _clamp(y * scale, image.height))
            for x, y in box.corners
        ]
        colour = _HIGHLIGHT if highlighted else _PLAIN
        if highlighted:
            pen.polygon(corners, fill=(*colour, _HIGHLIGHT_ALPHA))
        pen.line([*corners, corners[0]], fill=colour, width=stroke, joint="curve")
        if label:
            _, _, width, height = pen.textbbox((0, 0), label, font)
            x = max(0, min(corners[0][0], image.width - width - 4))
            y = max(0, corners[0][1] - height - 4)
            pen.rectangle((x, y, x + width + 4, y + height + 4), fill=colour)
            pen.text((x + 2, y + 1), label, fill="white", font=font)
    return image


def _clamp(position: float, size: int) -> float:
    return max(-size, min(position, 2 * size))


def _open(picture: ImageSource, page_width: float | None, page: int | None) -> Image:
    import PIL.Image

    if isinstance(picture, PIL.Image.Image):
        return _as_read(picture, page_width)
    if isinstance(picture, str) and is_url(picture):
        raise InvalidInputError("A URL is never downloaded. Give the image's path or bytes.")
    try:
        if isinstance(picture, str | os.PathLike):
            picture = Path(picture).expanduser().read_bytes()
        data = picture if isinstance(picture, bytes) else _read_from_start(picture)
        with PIL.Image.open(io.BytesIO(_as_sent(data, page))) as file:
            return _as_read(file, page_width)
    except (OSError, ValueError, AttributeError, PIL.Image.DecompressionBombError) as error:
        raise InvalidInputError(
            f"The image cannot be opened: {error}. For a PDF, give a picture of the page."
        ) from None


def _read_from_start(file: IO[bytes]) -> bytes:
    if file.seekable():
        file.seek(0)
    return file.read()


def _as_sent(data: bytes, page: int | None) -> bytes:
    """Convert a HEIC, or a page of a TIFF, as the loader does."""
    file = io.BytesIO(data)
    mime = detect(data[:HEAD], lambda: file)
    if mime not in _CONVERTED:
        return data
    with open_picture(file, mime) as picture:
        pages = picture.pages()
        # A file of one page may be the picture of any page.
        index = (page or 1) - 1 if pages[1:] else 0
        if index >= len(pages):
            raise InvalidInputError(f"The TIFF has {len(pages)} pages, and no page {page}.")
        return picture.encode(pages[index], sys.maxsize)[0]


def _as_read(image: Image, page_width: float | None) -> Image:
    """Return an RGB copy, turned the way that the service saw it."""
    import PIL.Image
    import PIL.ImageOps

    # A phone stores a photo on its side. The reported width shows if it was read that way.
    upright = PIL.ImageOps.exif_transpose(image)
    if upright.width != page_width == image.width:
        upright = image
    if upright.mode.startswith("I;16"):
        # Pillow would clip a scanner's 16 bits to white.
        upright = upright.convert("I").point(lambda value: value / 256).convert("L")
    paper = PIL.Image.new("RGBA", upright.size, "white")
    return PIL.Image.alpha_composite(paper, upright.convert("RGBA")).convert("RGB")
