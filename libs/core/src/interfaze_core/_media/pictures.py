"""Brings pictures into a form that every server reads, with Pillow: upright, 8-bit PNG or JPEG."""

from __future__ import annotations

import importlib
import io
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any

from .._errors import InterfazeError, InvalidInputError
from .._extras import needing
from . import types
from .containers import TiffFrom
from .source import UndecodableError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 200_000_000
"""Of one page. It takes in the largest phone cameras, and an A0 sheet at 300 DPI."""
MAX_TIFF_PAGES = 10_000
"""Listing the pages takes a walk through them all, so it has to end somewhere."""

_READ_EVERYWHERE = ("image/jpeg", "image/png", "image/webp", "image/bmp")
_HEIF = ("image/heic", "image/heif")
_LOSSY = ("image/jpeg", "image/avif", *_HEIF)
# Each is opened by its own class: `Image.open` tries other formats, and has a lower pixel limit.
_PLUGINS = {
    "image/avif": "Avif",
    "image/bmp": "Bmp",
    "image/gif": "Gif",
    "image/jpeg": "Jpeg",
    "image/png": "Png",
    "image/webp": "WebP",
    types.TIFF: "Tiff",
}
# Tags of TIFF and Exif. The lowest bit of NewSubfileType marks a smaller copy of another picture.
_ORIENTATION = 274
_NEW_SUBFILE_TYPE = 254
_IS_THUMBNAIL = 1
# High, since JPEG's artefacts gather around the edges of letters.
_JPEG_QUALITY = 90
# A page is blank if its shades, from 0 to 255, all lie closer together than this.
_FAINTEST_INK = 32
# Each background for a transparent picture, the best first, with the shades that are lost on it.
_BACKGROUNDS = {"white": slice(192, 256), "black": slice(0, 64), "grey": slice(64, 192)}
# The most pixels a side that libjpeg writes.
_LONGEST_JPEG_SIDE = 65_500
# A picture is not made smaller than this, since no text in it could be read.
_SHORTEST_USEFUL_SIDE = 200
# Each try at a smaller picture aims a little under the limit, so that few tries are needed.
_SCALE_MARGIN = 0.95
# The service measures a PDF's pages at this resolution, so boxes are in the picture's pixels.
_PDF_DPI = 144


@contextmanager
def open_picture(file: IO[bytes], mime: str) -> Iterator[Picture]:
    """Give a picture, not yet decoded. Raises `UndecodableError` if the file is damaged."""
    file.seek(0)
    with needing("images", f"Converting a picture ({mime})"):
        pillow = importlib.import_module("PIL.Image")
        if mime in _HEIF:
            # Not through its plugin, which would change what the user's own Pillow opens.
            opener = importlib.import_module("pi_heif").open_heif
        else:
            plugin = importlib.import_module(f"PIL.{_PLUGINS[mime]}ImagePlugin")
            opener = getattr(plugin, f"{_PLUGINS[mime]}ImageFile")
    try:
        yield Picture(file, opener, mime)
    except InterfazeError:
        raise
    except (pillow.DecompressionBombError, pillow.DecompressionBombWarning) as error:
        raise InvalidInputError(f"The picture has too many pixels for Pillow: {error}") from None
    # On a damaged file, the decoders raise nearly anything.
    except Exception as error:
        raise UndecodableError(str(error).strip() or type(error).__name__) from None


class Picture:
    """An open picture. Only a TIFF has several pages, each known by its offset in the file."""

    def __init__(self, file: IO[bytes], opener: Callable[[Any], Any], mime: str) -> None:
        self._file, self._opener, self._mime = file, opener, mime
        self._opened = opener(file)
        self._check_size()

    @property
    def is_plain(self) -> bool:
        """Whether every server sees it rightly as it is.

        A self-hosted one ignores a rotation, shows what is under a transparent pixel, and clips
        deep grey to white.
        """
        if self._mime not in _READ_EVERYWHERE:
            return False
        return not (
            self._is_rotated or _is_high_bit_depth(self._opened) or _is_transparent(self._opened)
        )

    @property
    def _is_rotated(self) -> bool:
        return self._mime not in _HEIF and self._opened.getexif().get(_ORIENTATION, 1) > 1

    @property
    def is_animated(self) -> bool:
        """Whether it has further frames that are no pages."""
        return self._mime != types.TIFF and bool(getattr(self._opened, "is_animated", False))

    def pages(self) -> list[int]:
        """Return the offset of each page. A scanner's thumbnails are no pages."""
        if self._mime != types.TIFF:
            return [0]
        first = self._opened.tag_v2.offset
        pages: list[int] = []
        for frame in range(MAX_TIFF_PAGES + 1):
            try:
                self._opened.seek(frame)
            except EOFError:
                return pages or [first]
            self._check_size()
            if not self._opened.tag_v2.get(_NEW_SUBFILE_TYPE, 0) & _IS_THUMBNAIL:
                pages.append(self._opened.tag_v2.offset)
        raise InvalidInputError(f"The TIFF has more than {MAX_TIFF_PAGES:,} pages. Split it.")

    def is_blank(self, offset: int) -> bool:
        """Whether a page is of one even shade."""
        counts = self._page(offset).convert("L").histogram()
        shades = [shade for shade, count in enumerate(counts) if count]
        return shades[-1] - shades[0] < _FAINTEST_INK

    def encode(self, offset: int, max_bytes: int) -> tuple[bytes, str]:
        """Return a page and its type. It loses detail, and then pixels, only to fit the limit."""
        image = self._page(offset)
        if self._mime not in _LOSSY:
            data = _to_bytes(image, "PNG")
            if len(data) <= max_bytes:
                return data, "image/png"
        scale = min(1, _LONGEST_JPEG_SIDE / max(image.size))
        while len(data := _to_bytes(_scaled(image, scale), "JPEG")) > max_bytes:
            scale = _next_scale(scale, len(data), max_bytes, max(image.size))
        return data, "image/jpeg"

    def as_pdf(self, offsets: list[int], max_bytes: int) -> bytes:
        """Return several pages as one file. It is the same each time, and within the limit."""
        scale = 1.0
        while True:
            output, longest = io.BytesIO(), 0
            for offset in offsets:
                image = self._page(offset)
                longest = max(longest, *image.size)
                _add_pdf_page(output, image, scale, is_first=offset == offsets[0])
            if len(data := output.getvalue()) <= max_bytes:
                return data
            scale = _next_scale(scale, len(data), max_bytes, longest)

    def _page(self, offset: int) -> Image:
        from PIL import ImageOps

        if self._mime in _HEIF:
            return _normalize_mode(self._opened.to_pillow())  # The decoder has turned it.
        if self._mime == types.TIFF:
            self._opened = self._opener(TiffFrom(self._file, offset))
            self._check_size()
        self._opened.load()
        if self._is_rotated:
            return _normalize_mode(ImageOps.exif_transpose(self._opened))
        return _normalize_mode(self._opened)

    def _check_size(self) -> None:
        width, height = self._opened.size
        if width * height > MAX_PIXELS:
            raise InvalidInputError(
                f"The picture has {width:,} x {height:,} pixels, and the limit is "
                f"{MAX_PIXELS:,} pixels. Make it smaller."
            )


def _add_pdf_page(pdf: IO[bytes], image: Image, scale: float, *, is_first: bool) -> None:
    page = _scaled(image, scale)
    # Pillow stores a bilevel page as a fax does, and that takes no quality.
    options: dict[str, Any] = {} if page.mode == "1" else {"quality": _JPEG_QUALITY}
    page.save(
        pdf,
        "PDF",
        append=not is_first,
        resolution=_PDF_DPI * scale,
        creationDate=None,
        modDate=None,
        **options,
    )


def _normalize_mode(image: Image) -> Image:
    """Return it as bilevel, grey or RGB, with nothing transparent."""
    if _is_high_bit_depth(image):
        # Pillow would clip all above 255 to white. A scanner may fill any number of the bits.
        deep = image.convert("F")
        _, brightest = deep.getextrema()
        factor = 255 / brightest if isinstance(brightest, float) and brightest > 0 else 1
        return deep.point(lambda value: value * factor).convert("L")
    if _is_transparent(image):
        return _flatten(image.convert("RGBA"))
    if image.mode == "P" and image.has_transparency_data:
        image = image.convert("RGBA")  # Pillow warns if it goes straight to RGB.
    return image if image.mode in ("1", "L", "RGB") else image.convert("RGB")


def _is_high_bit_depth(image: Image) -> bool:
    """Whether it has more than 8 bits a pixel of grey: Pillow's integer and float modes."""
    return image.mode.startswith(("I", "F"))


def _is_transparent(image: Image) -> bool:
    """Whether it has pixels that are not opaque. If none can be seen, its alpha is only padding."""
    if not image.has_transparency_data:
        return False
    with_alpha = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
    return with_alpha.getchannel("A").getextrema() not in ((255, 255), (0, 0))


def _flatten(image: Image) -> Image:
    """Lay an RGBA picture on the background that hides the least of it."""
    import PIL.Image

    counts = image.convert("L").histogram(mask=image.getchannel("A"))
    background = min(_BACKGROUNDS, key=lambda name: sum(counts[_BACKGROUNDS[name]]))
    paper = PIL.Image.new("RGB", image.size, background)
    paper.paste(image, mask=image)
    return paper


def _scaled(image: Image, scale: float) -> Image:
    from PIL.Image import Resampling

    if scale == 1:
        return image
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    if image.mode == "1":  # Pillow would take the nearest pixel, and lose thin strokes.
        image = image.convert("L")
    return image.resize(size, Resampling.LANCZOS)


def _next_scale(scale: float, size: int, max_bytes: int, longest_side: int) -> float:
    """Return the scale to try next, after a try that gave `size` bytes. It at most halves."""
    if longest_side * scale <= _SHORTEST_USEFUL_SIDE:
        raise InvalidInputError(
            f"The picture is too large, and cannot be read within {max_bytes:,} bytes. "
            "Raise max_file_bytes."
        )
    # The size in bytes goes with the area, and so with the square of the scale.
    return max(scale * _SCALE_MARGIN * math.sqrt(max_bytes / size), scale / 2)


def _to_bytes(image: Image, form: str) -> bytes:
    output = io.BytesIO()
    image.save(output, form, quality=_JPEG_QUALITY, icc_profile=None)
    return output.getvalue()
