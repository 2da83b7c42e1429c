"""What the stand-in makes of a PDF that is sent to the OCR task."""

import base64
import io
import re
from dataclasses import replace
from typing import Any

from ._script import FakeReply, FakeRequest

_MOST_PAGES = 50  # What a self-hosted server reads of one PDF.


def pages_read(request: FakeRequest) -> tuple[range, int] | None:
    """Return the pages that the service would read, and how many the PDF has.

    `None` unless the request holds a real PDF.
    """
    if request.task != "ocr" or not (total := _page_count(request)):
        return None
    asked = re.search(r"pages (\d{1,9}) to (\d{1,9})", request.text)
    first, last = (int(asked[1]), int(asked[2])) if asked else (1, total)
    pages = range(first, min(last, total) + 1)
    if request.dialect == "lite":
        pages = pages[:_MOST_PAGES]
    return pages, total


def within_page_limit(reply: FakeReply, request: FakeRequest) -> FakeReply:
    """Leave out of each scripted OCR result the pages past a self-hosted server's limit."""
    is_long = any(len(_sections(entry)) > _MOST_PAGES for entry in reply.precontext)
    if request.dialect != "lite" or not is_long:
        return reply
    if not (read := pages_read(request)) or read[1] <= _MOST_PAGES:
        return reply
    return replace(reply, precontext=[_shortened(entry, read[1]) for entry in reply.precontext])


def _shortened(entry: Any, total: int) -> Any:
    if len(sections := _sections(entry)) <= _MOST_PAGES:
        return entry
    kept = sections[:_MOST_PAGES]
    text = "\n\n".join(section.get("text", "") for section in kept)
    short = {"sections": kept, "extracted_text": text, "total_pages": total}
    return {**entry, "result": {**entry["result"], **short}}


def _sections(entry: Any) -> list[dict[str, Any]]:
    result = entry.get("result") if isinstance(entry, dict) else None
    sections = result.get("sections") if isinstance(result, dict) else None
    return [s for s in sections if isinstance(s, dict)] if isinstance(sections, list) else []


def _page_count(request: FakeRequest) -> int:
    content = request.messages[-1].get("content")
    for part in content if isinstance(content, list) else ():
        header, _, data = part.get("file", {}).get("file_data", "").partition(",")
        if header == "data:application/pdf;base64":
            from pypdf import PdfReader

            try:
                return len(PdfReader(io.BytesIO(base64.b64decode(data))).pages)
            # Tests often send only the first bytes of a PDF.
            except Exception:
                return 0
    return 0
