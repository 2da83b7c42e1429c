"""The document's side of the review page: its sheets, and the place of each match on them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ...._layout import from_document
from ...._layout.model import Rect, around
from ....results import Match
from ....results._grounding import trace
from ..._passages import Passage
from ..findings import Findings
from ..original import Original
from ..schema.values import as_json
from .markup import clock, escaped
from .sheet import ReviewSheet, Size

Attributes: TypeAlias = dict[str, object]
"""The `data-` attributes by which the page's script finds a place."""


class _SheetSpan(NamedTuple):
    """A match's sheet, and its start and end in that sheet's text, which are 0 if not known."""

    sheet: int
    start: int = 0
    end: int = 0


class ReviewSheets:
    """All sheets of one extraction."""

    def __init__(self, found: Findings, original: Original) -> None:
        self._source = found.source
        self._spans = original.spans or _find_spans(found, original.passages)
        self._sheets = _sheets_of(found, original)
        self._problem = self._add_pictures(original)
        has_document = bool(original.passages) or any(sheet.image for sheet in self._sheets)
        self._is_stored = bool(found.evidence) and not has_document
        self._by_page: dict[tuple[str, int | None], list[int]] = defaultdict(list)
        for index, sheet in enumerate(self._sheets):
            self._by_page[sheet.source, sheet.number].append(index)

    def place(self, path: str, match: Match) -> Attributes:
        """Return the sheet of a match, and its box in percent or its stretch of the text."""
        span = self._locate(path, match)
        if span is None:
            return {}
        sheet = self._sheets[span.sheet]
        if sheet.size and match.box:
            return {"sheet": span.sheet, "box": _percent(match.box.rect, sheet.size)}
        if not sheet.size and span.end:
            return {"sheet": span.sheet, "stretch": sheet.browser_range(span.start, span.end)}
        return {"sheet": span.sheet}

    def row(self, matches: Mapping[str, Match]) -> tuple[Attributes, str]:
        """Return the place and the text of the row on which some matches stand."""
        located = [
            (span, match) for path, match in matches.items() if (span := self._locate(path, match))
        ]
        if not located:
            return {}, ""
        # Of a row that runs over two sheets, the part with its first field is shown.
        first_span, _ = located[0]
        index = first_span.sheet
        on_sheet = [(span, match) for span, match in located if span.sheet == index]
        if size := self._sheets[index].size:
            return self._row_of_boxes(index, size, [match for _, match in on_sheet])
        return self._row_of_text(index, [span for span, _ in on_sheet])

    def html(self) -> Iterator[str]:
        """Yield the elements of the sheets."""
        if self._problem:
            yield f"<p class=notice>Pages are shown as text. {escaped(self._problem)}</p>"
        elif self._is_stored:
            yield (
                "<p class=notice>A stored extraction has only the words of its fields. "
                "For the whole document, give it to to_html: the file, or the passages of a "
                "recording or a URL.</p>"
            )
        for index, sheet in enumerate(self._sheets):
            caption = escaped(self._caption(sheet))
            yield f"<section id=s{index}><h2>{caption}</h2>{sheet.html(caption)}</section>"

    def _add_pictures(self, original: Original) -> str | None:
        """Give the sheets of the source's own file their pictures. Return why some have none."""
        own = [x for x in self._sheets if x.source == self._source and x.takes_a_picture]
        images, problem = original.pictures([sheet.number for sheet in own if sheet.number])
        for sheet in own:
            sheet.image = images.get(sheet.number or 0)
        return problem

    def _locate(self, path: str, match: Match) -> _SheetSpan | None:
        indexes = self._by_page.get((match.source or self._source, match.page))
        if not indexes:
            return None
        if path in self._spans:
            span = _SheetSpan(*self._spans[path])
            if span.sheet in indexes:
                return span
        return _SheetSpan(indexes[0])

    def _row_of_boxes(self, index: int, size: Size, matches: list[Match]) -> tuple[Attributes, str]:
        """Return a band across the sheet, as high as the matches."""
        rects = [match.box.rect for match in matches if match.box]
        if not rects:
            return {}, ""
        sheet = self._sheets[index]
        _, top, _, bottom = around(rects)
        width, _ = size
        place = {"row-sheet": index, "row-box": _percent((0, top, width, bottom), size)}
        return place, sheet.text_between(top, bottom) if sheet.text else ""

    def _row_of_text(self, index: int, spans: list[_SheetSpan]) -> tuple[Attributes, str]:
        """Return the whole lines from the first match to the last."""
        known = [span for span in spans if span.end]
        if not known:
            return {}, ""
        sheet = self._sheets[index]
        start, end = _whole_lines(sheet.text, min(known).start, max(known).end)
        place = {"row-sheet": index, "row-stretch": sheet.browser_range(start, end)}
        return place, sheet.text[start:end]

    def _caption(self, sheet: ReviewSheet) -> str:
        name = sheet.source.removeprefix(self._source).lstrip("/")
        page = f"Page {sheet.number}" if sheet.number else ""
        time = "" if sheet.seconds is None else f"From {clock(sheet.seconds)}"
        return ", ".join(filter(None, [name, page, time])) or "Text"


def _sheets_of(found: Findings, original: Original) -> list[ReviewSheet]:
    """Return a sheet for each passage, and then for each page whose text is not at hand."""
    sheets = list(map(ReviewSheet.of, original.passages))
    known = {(sheet.source, sheet.number) for sheet in sheets}
    numbers = found.pages if original.file and not original.passages else []
    others = _sheets_of_matches(found, numbers)
    return sheets + [others[key] for key in sorted(others) if key not in known]


def _sheets_of_matches(found: Findings, numbers: list[int]) -> dict[tuple[str, int], ReviewSheet]:
    """Return sheets on which only the matches stand, and empty ones for the rest of some pages."""
    sheets = {(found.source, number): ReviewSheet(found.source, number) for number in numbers}
    for match in dict.fromkeys(item.match for item in found.evidence.values()):
        if match and match.box and match.page:
            key = match.source or found.source, match.page
            sheet = sheets.setdefault(key, ReviewSheet(*key))
            sheet.lines.append({"text": match.text, "box": match.box.rect})
            sheet.width, sheet.height = match.page_size or (None, None)
    return sheets


def _find_spans(found: Findings, passages: Sequence[Passage]) -> dict[str, tuple[int, int, int]]:
    """Look for the matches again, since what is stored does not have their places in the text."""
    values = found.values if found.data is None else as_json(found.data)
    if not (passages and isinstance(values, dict | list)):
        return {}
    return trace(values, [from_document(x.text, x.metadata) for x in passages]).spans()


def _whole_lines(text: str, start: int, end: int) -> tuple[int, int]:
    line_end = text.find("\n", end)
    return text.rfind("\n", 0, start) + 1, len(text) if line_end < 0 else line_end


def _percent(rect: Rect, size: Size) -> str:
    left, top, right, bottom = rect
    edges = zip((left, top, right - left, bottom - top), size * 2, strict=True)
    return ",".join(f"{100 * edge / whole:.2f}" for edge, whole in edges)
