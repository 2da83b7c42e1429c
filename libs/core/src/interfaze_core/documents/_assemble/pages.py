"""From OCR results to pages with true numbers. No I/O."""

import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from ..._media import types
from ...results import OcrResult, Page
from ...results._view import count, field, unique
from .._options import LoadOptions
from .._passages import Piece
from .._sources import File
from .._stages import Answer, Assembled, Media


def assemble_pages(media: Media, answers: list[Answer], options: LoadOptions) -> Assembled:
    """Return the pages that the answers hold."""
    results = [result for answer in answers for result in answer.results]
    is_pdf = media.mime == types.PDF
    scan = Scan(results, is_pdf=is_pdf)
    if is_pdf and results and not scan.total and isinstance(media.source, File):
        scan = Scan(results, _page_count(media.source), is_pdf=True)
    missing = scan.missing()
    return Assembled(list(scan.pieces(boxes=options.include_boxes)), [missing] if missing else [])


def _page_count(pdf: File) -> int | None:
    from pypdf import PdfReader

    try:
        return len(PdfReader(io.BytesIO(pdf.read())).pages)
    # A damaged file can make it raise anything, and the service has read the file all the same.
    except Exception:
        return None


class Scan:
    """The results for one file, which may repeat or hold a few pages each."""

    def __init__(
        self, results: Sequence[Any], page_count: int | None = None, *, is_pdf: bool = False
    ) -> None:
        self.total = max((OcrResult(r).total_pages or 0 for r in results), default=0) or page_count
        self._is_pdf = is_pdf
        parts = [_pages(_as_object(r, "extracted_text"), self.total) for r in unique(results)]
        pages = [page for part in parts for page in part]
        if is_pdf and not self.total:
            # A lone section is page 1 of an image, but may be any page of a PDF, or all of them.
            pages = [replace(page, number=count(field(page.raw, "page"))) for page in pages]
        elif len(parts) > 1:
            pages = _pages({"sections": list(map(_as_section, pages))}, self.total)
        self._pages = pages

    def pieces(self, *, boxes: bool = False) -> Iterator[Piece]:
        """Yield each page that has text."""
        pages = [page for page in self._pages if page.text.strip()]
        if pages and self._is_paragraphs():
            yield Piece("", "\n\n".join(page.text for page in pages), {})
            return
        is_image = not self._is_pdf and {page.number for page in self._pages} == {1}
        total = self.total or (1 if is_image else None)
        numbered = sorted((p for p in pages if p.number), key=lambda page: page.number or 0)
        for number, group in groupby(numbered, lambda page: page.number):
            readings = list(group)
            text = "\n\n".join(dict.fromkeys(page.text for page in readings))
            details = {"page_label": str(number), "total_pages": total}
            yield Piece(f"page {number}", text, details | (_boxes(readings) if boxes else {}))
        for index, page in enumerate(page for page in pages if not page.number):
            details = {"total_pages": total}
            yield Piece(f"section {index}", page.text, details | (_boxes([page]) if boxes else {}))

    def missing(self) -> str | None:
        """Say which of the file's pages the results lack."""
        read = {page.number for page in self._pages}
        if None in read and not self._is_paragraphs():
            return (
                f"The service returned {len(self._pages)} sections for "
                f"{self.total or 'an unknown number of'} pages and did not number them, so they "
                "have no page_label and pages may be missing."
            )
        last = self.total or max(filter(None, read), default=0)
        present = sorted(number for number in read if number and number <= last)
        gaps = [
            str(before + 1) if after - before == 2 else f"{before + 1}-{after - 1}"
            for before, after in zip([0, *present], [*present, last + 1], strict=True)
            if after - before > 1
        ]
        if not gaps:
            return None
        pages = "page" if last - len(present) == 1 else "pages"
        return (
            f"The service returned nothing for {pages} {', '.join(gaps)} of "
            f"{self.total or f'at least {last}'}: blank, or not read. Lite reads 50 pages of a "
            "file, so split a longer one."
        )

    def _is_paragraphs(self) -> bool:
        """Lite gives a Word file that way."""
        return not (self.total or self._is_pdf or any(p.number or p.lines for p in self._pages))


def _pages(result: dict[str, Any], total: int | None) -> list[Page]:
    return OcrResult({**result, "total_pages": total}).pages


def _as_section(page: Page) -> dict[str, Any]:
    placed = {"page": page.number, "width": page.width, "height": page.height}
    return _as_object(page.raw, "text") | placed


def _as_object(value: Any, key: str) -> dict[str, Any]:
    return value if isinstance(value, dict) else {key: value}


def _boxes(readings: list[Page]) -> dict[str, Any]:
    lines = [
        {"text": line.text, "box": line.box.rect, "confidence": line.confidence}
        for page in readings
        for line in page.lines
        if line.box
    ]
    # As a string, since many vector stores refuse nested metadata.
    as_json = json.dumps(lines, ensure_ascii=False, separators=(",", ":"))
    return {"boxes": as_json, "page_width": readings[0].width, "page_height": readings[0].height}
