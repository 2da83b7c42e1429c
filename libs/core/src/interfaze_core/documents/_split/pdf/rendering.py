"""Renders a PDF's pages, with pdfium from the `pdf` extra."""

import io
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ...._errors import InvalidInputError
from ...._extras import MissingExtraError, needing
from ...._layout.model import Rect
from ...._media.pdfium import opened_pdf, stop_if_exiting
from ..._sources import File

T = TypeVar("T")

# pdfium keeps what it has read until the file is closed, so it is opened anew for each batch.
_BATCH_BYTES, _BATCH_PAGES = 32 * 2**20, 50
_POINTS_PER_INCH = 72
# The first is above the 144 DPI at which a self-hosted server reads. The last is barely legible.
_DPI_AND_QUALITY = ((200, 85), (144, 75), (144, 40), (100, 40), (72, 30))
# These bound the memory for a huge page: as a picture to send, and when looking for ink.
_MOST_PIXELS = 25_000_000
_MOST_PIXELS_FOR_INK = 4_000_000
# A lone page number has more pixels than this, at 72 DPI, that differ so much from the paper.
_INK_PIXELS, _INK_CONTRAST = 4, 40
# Ink that changes no pixel by more than this, out of 255, is not seen.
_FAINTEST_INK = 12


@dataclass(frozen=True, slots=True)
class Viewer:
    """Looks at the pages of one PDF, which are counted from 1."""

    source: File
    size: int
    password: str | None = field(repr=False)
    total: int

    def each(self, pages: Sequence[int], feature: str, look: Callable[[Any], T]) -> Iterator[T]:
        """Yield what a function makes of each `pypdfium2.PdfPage`."""
        with needing("pdf", feature):
            from pypdfium2 import PdfiumError

        # This takes the pages to be about equally heavy.
        step = max(1, min(_BATCH_PAGES, _BATCH_BYTES * self.total // self.size))
        for start in range(0, len(pages), step):
            seen = []
            try:
                with self.source.open() as file, opened_pdf(file, feature, self.password) as pdf:
                    for number in pages[start : start + step]:
                        stop_if_exiting()
                        with closing(pdf[number - 1]) as page:
                            seen.append(look(page))
            except PdfiumError as error:
                number = pages[start + len(seen)]
                raise InvalidInputError(f"It is damaged at page {number}: {error}") from None
            yield from seen

    def blank_among(self, pages: Sequence[int]) -> list[int]:
        """Return the pages that are seen to be blank, such as the back of a scanned sheet."""
        with suppress(MissingExtraError, InvalidInputError):
            inked = self.each(pages, "Telling blank pages", _has_ink)
            return [page for page, has_ink in zip(pages, inked, strict=True) if not has_ink]
        return []

    def as_pictures(self, pages: Sequence[int], limit: int) -> bytes:
        """Return a PDF within a limit of bytes, whose pages are pictures of these at their size."""
        from pypdf import PdfWriter

        feature = f"Page {pages[0]} is too large to send, or damaged. Making a picture of it"
        writer, file = PdfWriter(), io.BytesIO()
        for picture in self.each(
            pages, feature, lambda page: _picture_pdf(page, limit // len(pages))
        ):
            if picture is None:
                raise InvalidInputError(
                    f"Page {pages[len(writer.pages)]} cannot be made smaller than {limit:,} bytes "
                    "and stay legible. Raise max_file_bytes."
                )
            if len(pages) == 1:
                return picture
            writer.append(io.BytesIO(picture))
        writer.write(file)
        return file.getvalue()


def set_active(objects: Sequence[Any], *, active: bool) -> None:
    """Have pdfium draw and read some of an open page's objects, or not. The file is not changed."""
    from pypdfium2 import raw

    for drawn in objects:
        raw.FPDFPageObj_SetIsActive(drawn, active)


def unchanged_regions(page: Any, objects: Sequence[Any], regions: Sequence[Rect]) -> set[Rect]:
    """Return those of a page's regions that look the same without some of its objects."""
    from PIL import ImageChops

    with closing(_bitmap(page, _POINTS_PER_INCH, _MOST_PIXELS_FOR_INK)) as bitmap:
        whole, to_pixel = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap
        boxes = {
            rect: _pixel_box(to_pixel(*rect[:2]), to_pixel(*rect[2:]), whole.size)
            for rect in regions
        }
    set_active(objects, active=False)
    without = _render(page, _POINTS_PER_INCH, _MOST_PIXELS_FOR_INK)
    set_active(objects, active=True)
    change = ImageChops.difference(whole, without).convert("L")
    ink = change.point(lambda shade: shade > _FAINTEST_INK)
    return {rect for rect, box in boxes.items() if ink.crop(box).getbbox() is None}


def _pixel_box(
    a: tuple[int, int], b: tuple[int, int], size: tuple[int, int]
) -> tuple[int, int, int, int]:
    """Return the pixels between two corners, but for those that the ink beside them may touch."""
    left, right = sorted(min(max(x, 0), size[0]) for x in (a[0], b[0]))
    top, bottom = sorted(min(max(y, 0), size[1]) for y in (a[1], b[1]))
    if right - left > 2:
        left, right = left + 1, right - 1
    return left, top, max(right, left + 1), max(bottom, top + 1)


def _bitmap(page: Any, dpi: float, most_pixels: int) -> Any:
    width, height = page.get_size()
    scale = min(dpi / _POINTS_PER_INCH, math.sqrt(most_pixels / max(1, width * height)))
    return page.render(scale=scale)


def _render(page: Any, dpi: float, most_pixels: int) -> Any:
    with closing(_bitmap(page, dpi, most_pixels)) as bitmap:
        return bitmap.to_pil().convert("RGB")


def _has_ink(page: Any) -> bool:
    shades = _render(page, _POINTS_PER_INCH, _MOST_PIXELS_FOR_INK).convert("L").histogram()
    # The commonest shade is the paper's, which in a scan is not white.
    paper = shades.index(max(shades))
    ink: int = sum(n for shade, n in enumerate(shades) if abs(shade - paper) > _INK_CONTRAST)
    return ink >= _INK_PIXELS


def _picture_pdf(page: Any, limit: int) -> bytes | None:
    """Return a PDF that has the best picture of a page within a limit of bytes, if any fits."""
    width, height = page.get_size()
    best_dpi, _ = _DPI_AND_QUALITY[0]
    for dpi, quality in _DPI_AND_QUALITY:
        # A scanner may give a page a point for each pixel, so its limit has to fall in step.
        picture = _render(page, dpi, int(_MOST_PIXELS * (dpi / best_dpi) ** 2))
        exact_dpi = (
            picture.width / width * _POINTS_PER_INCH,
            picture.height / height * _POINTS_PER_INCH,
        )
        file = io.BytesIO()
        picture.save(file, "PDF", dpi=exact_dpi, quality=quality)
        if file.tell() <= limit:
            return file.getvalue()
    return None
