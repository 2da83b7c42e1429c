"""Real PDFs, and a script for the stand-in that really reads the PDF that it is sent."""

import base64
import io
import random
import re
from contextlib import closing

from PIL import Image
from pypdf import PdfWriter
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from interfaze_core._media.pdfium import opened_pdf
from interfaze_core.testing import FakeError
from tests.documents.service import bounds, ran

WIDTH, HEIGHT = 612, 792


def pdf_with(texts, *, noise=0, password=None, owner_password=None, algorithm="AES-256"):
    """Return a PDF with a page for each text. An empty text gives a blank page.

    Lines start 72 points from the left and the top, and are 20 apart. Each page that has text also
    gets a picture of its own, of about `noise` bytes.
    """
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(WIDTH, HEIGHT), invariant=True)
    for number, text in enumerate(texts):
        for index, row in enumerate(text.splitlines()):
            canvas.drawString(72, HEIGHT - 72 - 20 * index, row)
        if text and noise:
            side = int((noise / 1.25) ** 0.5)  # reportlab writes five bytes for four
            picture = Image.frombytes("L", (side, side), random.Random(number).randbytes(side**2))
            canvas.drawImage(ImageReader(picture), 72, 72, 100, 100)
        canvas.showPage()
    canvas.save()
    if password is None and owner_password is None:
        return file.getvalue()
    writer = PdfWriter(clone_from=file)
    writer.encrypt(password or "", owner_password, algorithm=algorithm)
    return written(writer)


def written(writer):
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def numbered(count):
    """Return texts that tell their pages apart."""
    return [f"This is page {number} of the lease" for number in range(1, count + 1)]


class PdfReading:
    """Answers the OCR task with the text and word boxes, at 144 DPI, of the PDF in the request.

    It reads the pages that the prompt names ("pages 51 to 100"), and at most `limit` of them: by
    default 50 in the self-hosted dialect, and all in the hosted. A blank page gets no section.

    Args:
        urls: The bytes of each PDF that may come by URL.
        skip: Given a page's text, says whether to leave the page out.
        refuse: Given a page's text, says whether to fail the request.
        numbers: Whether sections say which page they are.
        otherwise: The script for any other request.

    `sent` has each PDF that came, and `read` the texts of the pages that were read of it.
    """

    def __init__(
        self, *, urls=None, limit=None, skip=None, refuse=None, numbers=True, otherwise=None
    ):
        self.urls, self.limit, self.numbers = urls or {}, limit, numbers
        self.skip, self.refuse, self.otherwise = skip, refuse, otherwise
        self.sent, self.read = [], []

    def __call__(self, request):
        data = self.pdf_in(request) if request.task == "ocr" else None
        if data is None:
            return self.otherwise(request) if self.otherwise else None
        limit = self.limit or (50 if request.dialect == "lite" else None)
        asked = re.search(r"pages (\d+) to (\d+)", request.text)
        result = read_pdf(data, *(map(int, asked.groups()) if asked else ()), limit=limit)
        self.sent.append(data)
        self.read.append([section["text"] for section in result["sections"]])
        if self.refuse and any(self.refuse(section["text"]) for section in result["sections"]):
            return FakeError(400, "Unreadable")
        sections = [s for s in result["sections"] if not (self.skip and self.skip(s["text"]))]
        if not self.numbers:
            sections = [{"text": s["text"], "lines": s["lines"]} for s in sections]
        text = "\n\n".join(section["text"] for section in sections)
        return ran("ocr", {**result, "sections": sections, "extracted_text": text})

    def pdf_in(self, request):
        content = request.messages[-1]["content"]
        for part in content if isinstance(content, list) else ():
            location = part.get("file", {}).get("file_data", "")
            if location in self.urls:
                return self.urls[location]
            if location.startswith("data:application/pdf"):
                return base64.b64decode(location.partition(",")[2])
        return None


def read_pdf(data, first=1, last=None, *, limit=None):
    """Return the OCR result for a PDF's own text."""
    with opened_pdf(data, "This test") as pdf:
        total = len(pdf)
        numbers = range(first, min(last or total, total) + 1)[:limit]
        pages = [_section(pdf, number) for number in numbers]
    sections = [page for page in pages if page["text"]]
    return {
        "extracted_text": "\n\n".join(section["text"] for section in sections),
        "sections": sections,
        "width": max((page["width"] for page in pages), default=0),
        "height": sum(page["height"] for page in pages),
        "total_pages": total,
    }


def _section(pdf, number):
    with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as layer:
        width, height = page.get_size()
        lines = []
        for row in re.finditer(r"[^\r\n]*\S", layer.get_text_range()):
            words = {}
            for word in re.finditer(r"\S+", row[0]):
                places = range(row.start() + word.start(), row.start() + word.end())
                left, low, right, high = _around(layer.get_charbox(i, loose=True) for i in places)
                rect = (2 * left, 2 * (height - high), 2 * right, 2 * (height - low))
                words[word] = tuple(map(round, rect))
            lines.append(
                {
                    "text": row[0].strip(),
                    "bounds": bounds(*_around(words.values())),
                    "average_confidence": 0.99,
                    "words": [
                        {"text": word[0], "bounds": bounds(*rect), "confidence": 0.99}
                        for word, rect in words.items()
                    ],
                }
            )
    size = {"width": round(2 * width), "height": round(2 * height)}
    return {"text": "\n".join(x["text"] for x in lines), "page": number, "lines": lines, **size}


def _around(rects):
    lefts, lows, rights, highs = zip(*rects, strict=True)
    return min(lefts), min(lows), max(rights), max(highs)
