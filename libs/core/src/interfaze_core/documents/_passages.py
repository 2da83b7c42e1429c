"""From results to the texts and metadata that an index takes. No I/O."""

import json
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

from ..results import OcrResult, Page, ScrapedPage, Segment, Transcript
from ..results._view import unique

Metadata: TypeAlias = dict[str, str | int | float]

# Ends a passage whose segments have no times. It is about two minutes of speech.
_UNTIMED_CHARS = 2000
_SENTENCE_ENDS = tuple(".?!\u2026\u3002\uff1f\uff01")


@dataclass(frozen=True, slots=True)
class Passage:
    """One document for an index: a page, a stretch of speech, a web page or a search hit."""

    id: str
    """A UUID that is the same on every run."""
    text: str
    metadata: Metadata
    """Flat, with no `None`, and the same on every run."""


class Piece(NamedTuple):
    """A passage that does not yet know its source. `place` tells it from the source's others."""

    place: str
    text: str
    details: dict[str, Any]

    def of(self, source: str, *, ambiguous: bool = False) -> Passage:
        """Return the passage. If the source's name may stand for several, the text counts too."""
        identity = json.dumps([source, self.place, self.text if ambiguous else ""])
        details = {name: value for name, value in self.details.items() if value not in (None, "")}
        return Passage(
            str(uuid.uuid5(uuid.NAMESPACE_URL, identity)), self.text, {"source": source, **details}
        )


def merged(results: Sequence[Any], page_count: int | None = None) -> OcrResult:
    """Return as one the results for one file, which may repeat or hold a few pages each."""
    total = max((OcrResult(result).total_pages or 0 for result in results), default=0) or page_count
    parts = [
        OcrResult({**_as_object(result, "extracted_text"), "total_pages": total})
        for result in unique(results)
    ]
    if len(parts) == 1:
        return parts[0]
    sections = [
        {**_as_object(p.raw, "text"), "page": p.number, "width": p.width, "height": p.height}
        for part in parts
        for p in part.pages
    ]
    return OcrResult({"sections": sections, "total_pages": total})


def _as_object(value: Any, key: str) -> dict[str, Any]:
    return value if isinstance(value, dict) else {key: value}


def page_pieces(ocr: OcrResult, *, boxes: bool = False) -> Iterator[Piece]:
    """Yield each page that has text. A page number is never guessed."""
    pages = [page for page in ocr.pages if page.text.strip()]
    if pages and not ocr.total_pages and not any(page.number or page.lines for page in pages):
        # The paragraphs of a Word file.
        yield Piece("", "\n\n".join(page.text for page in pages), {})
        return
    total = ocr.total_pages or (1 if {page.number for page in ocr.pages} == {1} else None)
    numbered = sorted((page for page in pages if page.number), key=lambda page: page.number or 0)
    for number, group in groupby(numbered, lambda page: page.number):
        readings = list(group)
        text = "\n\n".join(dict.fromkeys(page.text for page in readings))
        details = {"page_label": str(number), "total_pages": total}
        yield Piece(f"page {number}", text, details | (_boxes(readings) if boxes else {}))
    for index, page in enumerate(page for page in pages if not page.number):
        details = {"total_pages": total}
        yield Piece(f"section {index}", page.text, details | (_boxes([page]) if boxes else {}))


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


def missing_pages(ocr: OcrResult) -> str | None:
    """Say which of a file's pages the result lacks."""
    total, read = ocr.total_pages, {page.number for page in ocr.pages}
    if not total:
        return None
    if None in read:
        return (
            f"The service returned {len(ocr.pages)} sections for {total} pages and did not number "
            "them, so they have no page_label and pages may be missing."
        )
    present = sorted(number for number in read if number and number <= total)
    gaps = [
        str(before + 1) if after - before == 2 else f"{before + 1}-{after - 1}"
        for before, after in zip([0, *present], [*present, total + 1], strict=True)
        if after - before > 1
    ]
    if not gaps:
        return None
    pages = "page" if total - len(present) == 1 else "pages"
    return (
        f"The service returned nothing for {pages} {', '.join(gaps)} of {total}: blank, or not "
        "read. Lite reads 50 pages of a file, so split a longer one."
    )


def speech_pieces(results: Sequence[Any], seconds: float) -> Iterator[Piece]:
    """Yield a recording in passages of about the given length, with a line for each turn."""
    groups = (
        group
        for result in unique(results)
        for group in _grouped(_segments(Transcript(result)), seconds)
    )
    for index, group in enumerate(groups):
        times = [time for segment in group for time in _times(segment)]
        details = {
            "start_seconds": min(times, default=None),
            "end_seconds": max(times, default=None),
            "speakers": ", ".join(dict.fromkeys(s.speaker for s in group if s.speaker)),
        }
        turns = [
            (f"{speaker}: " if speaker else "") + " ".join(segment.text for segment in turn)
            for speaker, turn in groupby(group, lambda segment: segment.speaker)
        ]
        yield Piece(f"passage {index}", "\n".join(turns), details)


def _segments(transcript: Transcript) -> list[Segment]:
    spoken = [segment for segment in transcript.segments if segment.text]
    return spoken or ([Segment(transcript.text)] if transcript.text else [])


def _times(segment: Segment) -> list[float]:
    return [time for time in (segment.start, segment.end) if time is not None]


def _grouped(segments: list[Segment], seconds: float) -> Iterator[list[Segment]]:
    group: list[Segment] = []
    start, chars = None, 0
    for segment in segments:
        times = _times(segment)
        full = (times[-1] - start) / seconds if times and start is not None else None
        if group and _ends_here(group[-1], segment, full or chars / _UNTIMED_CHARS):
            yield group
            group, start, chars = [], None, 0
        group.append(segment)
        chars += len(segment.text)
        if start is None and times:
            start = times[0]
    if group:
        yield group


def _ends_here(last: Segment, following: Segment, full: float) -> bool:
    # A segment may be one word, so a passage runs a little over to finish its sentence.
    at_pause = last.speaker != following.speaker or last.text.endswith(_SENTENCE_ENDS)
    return full > (1 if at_pause else 1.5)


def web_pieces(results: Sequence[Any]) -> Iterator[Piece]:
    """Yield a scraped page, if it has text."""
    pages = [ScrapedPage(result) for result in results]
    if text := "\n\n".join(dict.fromkeys(page.text for page in pages if page.text)):
        yield Piece("", text, {"title": next((page.title for page in pages if page.title), None)})
