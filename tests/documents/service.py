"""Results in the service's shapes, files to load, and a script that reads those files."""

import base64
import io
import threading

from pypdf import PdfWriter

from interfaze_core.testing import FakeError, FakeReply
from tests.support.clock import PATIENCE


def bounds(left, top, right, bottom):
    corners = {
        "top_left": (left, top),
        "top_right": (right, top),
        "bottom_right": (right, bottom),
        "bottom_left": (left, bottom),
    }
    points = {name: {"x": x, "y": y} for name, (x, y) in corners.items()}
    return {**points, "width": right - left, "height": bottom - top}


def line(text, top=10):
    """Each character is 10 pixels wide, and the line is 20 high."""
    words, left = [], 10
    for word in text.split():
        box = bounds(left, top, left + 10 * len(word), top + 20)
        words.append({"text": word, "bounds": box, "confidence": 1 if word.isalpha() else 0.8})
        left += 10 * len(word) + 10
    box = bounds(10, top, left - 10, top + 20)
    return {"text": text, "bounds": box, "average_confidence": 0.9, "words": words}


def section(text, page=None):
    lines = [line(row, 10 + 30 * index) for index, row in enumerate(text.splitlines())]
    placed = {"page": page, "width": 400, "height": 200} if page else {}
    return {"text": text, "lines": lines, **placed}


def ocr(*sections, **more):
    text = "\n\n".join(found["text"] for found in sections)
    size = {"width": 400, "height": 200 * len(sections)}
    return {"extracted_text": text, "sections": list(sections), **size, **more}


def speech(*chunks):
    """Each chunk is text, start, end and, if there is one, speaker."""
    listed = [
        {"text": text, "timestamp": [start, end], **({"speaker": who[0]} if who else {})}
        for text, start, end, *who in chunks
    ]
    return {"text": " ".join(chunk["text"] for chunk in listed), "chunks": listed}


def hit(number, **more):
    url = f"https://example.com/{number}"
    return {"title": f"Title {number}", "description": f"About {number}", "url": url, **more}


def ran(name, *results, **options):
    return FakeReply(precontext=[{"name": name, "result": r} for r in results], **options)


LEASE = ocr(section("Lease of flat 4B", 1), section("The rent is 950 a month", 2), total_pages=2)
RECEIPT = ocr(section("Deposit paid\nTOTAL 1,900.00"))
CALL = speech(
    ("Hello, this is the agency.", 0, 4, "SPEAKER_00"),
    ("I am calling about my flat.", 5, 58, "SPEAKER_01"),
    ("The boiler is mended on Friday.", 65, 71.5, "SPEAKER_00"),
)
WEB_PAGE = {"scraped_content": {"text": ["Open daily", "Free"]}, "meta": {"title": "Museum"}}


def pdf_of(pages):
    writer, file = PdfWriter(), io.BytesIO()
    for _ in range(pages):
        writer.add_blank_page(200, 100)
    writer.write(file)
    return file.getvalue()


def file_in(request):
    return next(part["file"] for part in request.messages[-1]["content"] if "file" in part)


def bytes_in(request):
    return base64.b64decode(file_in(request)["file_data"].partition(",")[2])


def by_type(request):
    """Answer each task with one of the results above."""
    if request.task == "ocr":
        return ran("ocr", LEASE if file_in(request).get("format") == "application/pdf" else RECEIPT)
    if request.task == "speech_to_text":
        return ran("speech_to_text", CALL)
    return ran("ai_scraper", WEB_PAGE) if request.task == "scraper" else None


class Echo:
    """Reads what follows `#` in an image, and notes how many requests overlap.

    The text `bad` is refused. Nothing is answered until `at_once` requests have overlapped, and
    the text `slow` not until `overtaken_by` others have been answered.
    """

    def __init__(self, *, at_once=1, overtaken_by=0):
        self.at_once, self.overtaken_by = at_once, overtaken_by
        self.running = self.most = self.answered = 0
        self._changed = threading.Condition()

    def __call__(self, request):
        text = bytes_in(request).rpartition(b"#")[2].decode()
        with self._changed:
            self.running += 1
            self.most = max(self.most, self.running)
            self._changed.notify_all()
            assert self._changed.wait_for(lambda: self._may_answer(text), PATIENCE)
            if self.at_once > 1:
                # Leaves room for one request too many to show. No passing test needs the time.
                self._changed.wait_for(lambda: self.most > self.at_once, 0.05)
            self.running -= 1
            self.answered += 1
            self._changed.notify_all()
        return FakeError(400, "Unreadable") if text == "bad" else ran("ocr", ocr(section(text)))

    def _may_answer(self, text):
        return self.most >= self.at_once and (text != "slow" or self.answered >= self.overtaken_by)
