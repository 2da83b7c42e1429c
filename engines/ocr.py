"""Reads a PDF or a picture with RapidOCR, and gives the result in the service's shape."""

import io
import math
from collections.abc import Container, Sequence
from importlib.resources import files
from itertools import islice
from statistics import fmean
from typing import Any

import pypdfium2
from PIL import Image
from rapidocr import RapidOCR

from . import THREADS
from .errors import UnreadableError

DPI = 144
_POINTS_IN_AN_INCH = 72
_CORNERS = ("top_left", "top_right", "bottom_right", "bottom_left")
# These come in RapidOCR's wheel. Given no path, it would download a model that it misses.
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}

Quad = Sequence[Sequence[float]]
Character = tuple[str, float, Quad]


class Ocr:
    """The OCR engine. It is for one thread at a time, as PDFium is.

    Args:
        threads: How many cores it may use, or -1 for all.
    """

    def __init__(self, threads: int = THREADS) -> None:
        folder = files("rapidocr") / "models"
        paths = {f"{step}.model_path": str(folder / name) for step, name in _MODELS.items()}
        self._engine = RapidOCR(
            params={
                **paths,
                "EngineConfig.onnxruntime.intra_op_num_threads": threads,
                "Global.log_level": "error",
                "Global.return_word_box": True,
                "Global.return_single_char_box": True,
            }
        )

    def read(self, data: bytes, pages: Container[int] | None = None) -> dict[str, Any]:
        """Return the service's OCR result for a file. Lines are in the engine's own order.

        Args:
            data: The bytes of a PDF or a picture.
            pages: Which pages of a PDF to read, counted from 1. By default, all.
        """
        try:
            if data.startswith(b"%PDF"):
                return self._read_pdf(data, pages)
            return _result([self._section(Image.open(io.BytesIO(data)), 1)])
        except (OSError, pypdfium2.PdfiumError) as error:
            raise UnreadableError("The file cannot be opened as a PDF or a picture.") from error

    def _read_pdf(self, data: bytes, pages: Container[int] | None) -> dict[str, Any]:
        with pypdfium2.PdfDocument(data) as pdf:
            sections = []
            for number in range(1, len(pdf) + 1):
                if pages is None or number in pages:
                    bitmap = pdf[number - 1].render(scale=DPI / _POINTS_IN_AN_INCH)
                    sections.append(self._section(bitmap.to_pil(), number))
            return {**_result(sections), "total_pages": len(pdf)}

    def _section(self, picture: Image.Image, number: int) -> dict[str, Any]:
        found = self._engine(picture.convert("RGB"))
        lines = []
        if found.txts:
            for line in zip(found.txts, found.scores, found.boxes, found.word_results, strict=True):
                lines.append(_line(*line))
        return {
            "text": "\n".join(line["text"] for line in lines),
            "page": number,
            "width": picture.width,
            "height": picture.height,
            "lines": lines,
        }


def _result(sections: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "extracted_text": "\n\n".join(section["text"] for section in sections),
        "sections": sections,
        "width": max((section["width"] for section in sections), default=0),
        "height": sum(section["height"] for section in sections),
    }


def _line(text: str, score: float, quad: Quad, characters: Sequence[Character]) -> dict[str, Any]:
    # The engine's own words also break at a wide gap between letters, where its text does not.
    confidence = round(float(score), 2)
    remaining = iter(characters)
    words = []
    for word in text.split():
        quads = [quad for _, _, quad in islice(remaining, len(word))]
        first, last = quads[0], quads[-1]
        bounds = _bounds([first[0], last[1], last[2], first[3]])
        words.append({"text": word, "confidence": confidence, "bounds": bounds})
    return {
        "text": " ".join(text.split()),
        "average_confidence": confidence,
        "bounds": _bounds(quad),
        "words": words,
    }


def _bounds(quad: Quad) -> dict[str, Any]:
    points = [(round(float(x)), round(float(y))) for x, y in quad]
    top_left, top_right, bottom_right, bottom_left = points
    width = fmean([math.dist(top_left, top_right), math.dist(bottom_left, bottom_right)])
    height = fmean([math.dist(top_left, bottom_left), math.dist(top_right, bottom_right)])
    corners = {name: {"x": x, "y": y} for name, (x, y) in zip(_CORNERS, points, strict=True)}
    return {**corners, "width": round(width, 1), "height": round(height, 1)}
