"""The ways to read a PDF. Each gives the text of every page, by its number."""

import base64
import re
import time
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import pypdfium2

from interfaze_core.documents import Loader
from interfaze_core.testing import FakeInterfaze, FakeReply, FakeRequest

Pages = dict[int, str]
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?|\n")


def words_and_boxes(pdf: Path | bytes) -> dict[str, Any]:
    """Return a PDF's own words as an OCR result, in the PDF's own lines and order."""
    with pypdfium2.PdfDocument(pdf) as document:
        sections = [_section(page, number) for number, page in enumerate(document, 1)]
        return {"sections": [s for s in sections if s["lines"]], "total_pages": len(document)}


own_words = cache(words_and_boxes)


def _section(page: Any, number: int) -> dict[str, Any]:
    layer = page.get_textpage()
    codes = (pypdfium2.raw.FPDFText_GetUnicode(layer, n) for n in range(layer.count_chars()))
    width, height = (round(2 * side) for side in page.get_size())
    convert = pypdfium2.PdfPosConv(page, (0, 0, width, height, 0)).to_bitmap
    lines: list[list[dict[str, Any]]] = [[]]
    for word in _WORD.finditer("".join(map(chr, codes))):
        if word[0] != "\n":
            boxes = [layer.get_charbox(n, loose=True) for n in (word.start(), word.end() - 1)]
            xs, ys = zip(
                *(convert(*box[at : at + 2]) for box in boxes for at in (0, 2)), strict=True
            )
            corners = {"x": min(xs), "y": min(ys)}, {"x": max(xs), "y": max(ys)}
            bounds = dict(zip(("top_left", "bottom_right"), corners, strict=True))
            text = re.sub("[\x02\ufffe]", "-", word[0])
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            lines[-1].append({"text": text, "bounds": bounds, "confidence": 0.99})
        if word[0][-1] in "\n\x02\ufffe":
            lines.append([])
    read = [{"text": " ".join(w["text"] for w in line), "words": line} for line in lines if line]
    text = "\n".join(line["text"] for line in read)
    return {"page": number, "text": text, "lines": read, "width": width, "height": height}


def loaded(pdf: Path, ocr: Callable[[bytes], Any] = words_and_boxes, **options: Any) -> Pages:
    def script(request: FakeRequest) -> FakeReply:
        sent = next(part["file"] for part in request.messages[-1]["content"] if "file" in part)
        result = ocr(base64.b64decode(sent["file_data"].partition(",")[2]))
        return FakeReply(precontext=[{"name": "ocr", "result": result}])

    with FakeInterfaze(script) as fake, warnings.catch_warnings(action="ignore"):
        loader = Loader(base_url=fake.base_url, max_concurrency=1, **options)
        return {int(p.metadata["page_label"]): p.text for p in loader.passages(pdf)}


def with_liteparse(pdf: Path, pages: str | None = None) -> Pages:
    from liteparse import LiteParse

    options = {"output_format": "markdown", "keep_headers_footers": True, "extract_links": False}
    parser = LiteParse(
        ocr_enabled=False, quiet=True, image_mode="off", target_pages=pages, **options
    )
    return {page.page_num: page.markdown for page in parser.parse(str(pdf)).pages}


READERS: dict[str, Callable[[Path], Pages]] = {
    "Text layer": lambda pdf: loaded(pdf, text_layer=True),
    "Words and boxes": loaded,
    "liteparse": with_liteparse,
}


def cpu_seconds(pdfs: list[Path]) -> tuple[float, float, int]:
    """Return ours, liteparse's, and the number of pages."""
    good = {pdf: list(loaded(pdf, lambda _: {}, text_layer=True)) for pdf in pdfs}
    chosen = {pdf: ",".join(map(str, pages)) for pdf, pages in good.items() if pages}
    with FakeInterfaze() as fake:

        def ours(pdf: Path, pages: str) -> None:
            list(Loader(base_url=fake.base_url, text_layer=True, pages=pages).passages(pdf))

        rounds = [[_seconds(read, chosen) for read in (ours, with_liteparse)] for _ in range(3)]
        assert not fake.requests
    least = [min(times) for times in zip(*rounds, strict=True)]
    return least[0], least[1], sum(map(len, good.values()))


def _seconds(read: Callable[[Path, str], Any], chosen: dict[Path, str]) -> float:
    started = time.process_time()
    for pdf, pages in chosen.items():
        read(pdf, pages)
    return time.process_time() - started
